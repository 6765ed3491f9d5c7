---
# docs/chain/install.md explains each. maitre_currency, maitre_timezone and maitre_console have no default.
maitre_hostname: "{{ inventory_hostname }}"
maitre_name: ""
maitre_region: ""
maitre_day_starts: 4

maitre_wheelhouse: "{{ playbook_dir }}/../../dist/wheelhouse"
maitre_trains_nightly: false
maitre_shares_sales: false

maitre_other_names: []
maitre_certificate: ""
maitre_allows_http: false
maitre_time_servers: []

maitre_hdmi_board: ""
maitre_hdmi_rotation: 0

maitre_backups_kept: 14
maitre_backup_disk: "{{ '' if maitre_is_office else 'LABEL=MAITRE' }}"
maitre_backup_disk_type: auto
maitre_backup_disk_options: uid=maitre,gid=maitre,umask=077

maitre_restore: ""
maitre_restore_as: ""
maitre_recovery_key: ""

maitre_is_office: false
