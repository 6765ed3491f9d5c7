"""The database, backups and health."""

_RESTORE = "run `maitre restore` with the latest backup"

TEMPLATES = {
    "folder_without_restaurant": "{plain}; run `maitre init` or pass --data",
    "no_room_for_copy": "{plain}; set TMPDIR to a folder that has",
    "damaged_read_only": "{plain}; on a new card, " + _RESTORE,
    "damaged_without_spare": "{damage}, and there is no spare copy; " + _RESTORE,
    "damaged_with_spare": "{damage}, and so is the spare copy ({why}); " + _RESTORE,
    "authority_damaged": "{plain}; take it from a backup with `maitre restore --secrets-only`, "
    "or delete it and have every screen trust a new one",
    "backup_over_data": "--out: {plain}",
    "key_not_shown": "Its secrets are sealed. Save the key that `maitre recovery-key` shows.",
    "secrets_sealed": "--recovery-key-file: {plain}",
    "restore_while_collecting": "`maitre fleet collect` is using {folder}; stop it first",
    "backup_of_other_kind": "{plain}; check --data",
    "office_as_new_store": "{path} is head office's, so it can only --replace it",
    "no_numbered_backup": "{folder} holds no backup from `maitre backup --to`; name the file",
    # The remedies of `maitre doctor`.
    "restore_latest": "Run `maitre restore` with the latest backup, and think of a new SD card.",
    "replace_the_card": "A failing card does that. Download a backup from the console's Health, "
    "or run `maitre backup --out FILE` with a file on another disk. Then replace the card.",
    "chown": "Run: sudo chown -R {owner} {folder}",
    "start_serving": "Run `sudo systemctl start maitre`, or `maitre serve`.",
    "train_first": "`maitre train --install` makes one.",
    "reinstall_model": "Install it again, or run `maitre model rollback`.",
    "train_again": "To mend that, run `maitre train` on this restaurant's orders.",
    "add_a_menu": "To mend that, run `maitre menu import` first.",
    "join_again": "Ask head office for this store's details, and run `maitre fleet join` again.",
    "restore_authority": "Run `maitre restore --secrets-only` with an older backup.",
    "renew_certificate": "Run `maitre certificate`.",
}
