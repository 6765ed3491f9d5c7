"""The fleet."""

_JOIN_HERE = "{plain}; run `maitre fleet join` here if this box should have that id"
_TAKE_OVER = "{plain}; nothing was changed. Check --store, or pass --take-over if you mean it"
_NOR_A_SHARE = ", nor a share such as 10%"

TEMPLATES = {
    "authority_without_tls": "--ca: {plain}",
    "bad_broker_authority": "--ca: {plain}",
    "bad_broker_url": "--broker: {plain}",
    "box_copied": _JOIN_HERE,
    "box_replaced": _JOIN_HERE,
    "broker_misnamed": "give --broker a name that the certificate lists",
    "broker_password": "--password-file",
    "first_left_out": "--first: {id} is not among --stores" + _NOR_A_SHARE,
    "first_offline": "--first: {plain}",
    "first_unknown": "--first: {id} is not a store that head office has heard from" + _NOR_A_SHARE,
    "new_key_retired": "--to: {plain}; run `maitre fleet keygen`",
    "no_broker_authority": "pass its authority's certificate with --ca",
    "no_good_release": "{plain}; choose one with --to",
    "no_records": "{plain}; run `maitre fleet collect` here, and `maitre fleet share on` at stores",
    "not_a_private_key": "{plain}, as `maitre fleet keygen` writes it",
    "not_a_public_key": "{plain}, as `maitre fleet keygen` writes it",
    "not_in_a_fleet": "{plain}; run `maitre fleet join` first",
    "other_store_id": _TAKE_OVER,
    "plain_broker": "--broker: {plain}; use mqtts://, "
    "or pass --allow-plain on a network that is encrypted already",
    "rotation_strands": "{plain}. With --force, those must join again with the new key.",
    "store_id_in_use": _TAKE_OVER,
    "unknown_release": "--to: {plain}",
    "unnamed_store": "{plain}; run `maitre settings --store NAME` there",
    "wrong_broker_authority": "the file given with --ca must hold the root authority for it",
}
