---
# Not the kernel's word: 32-bit Raspberry Pi OS boots a 64-bit kernel on a Pi 4 or 5.
- name: Ask which architecture the system's programs have
  ansible.builtin.command: dpkg --print-architecture
  register: maitre_architecture
  changed_when: false
  check_mode: false

- name: Refuse a 32-bit system
  ansible.builtin.assert:
    that: maitre_architecture.stdout in ['arm64', 'amd64']
    fail_msg: >-
      Maitre needs a 64-bit system, and this one is {{ maitre_architecture.stdout }}: onnxruntime has
      no 32-bit build. Write "Raspberry Pi OS Lite (64-bit)" to the card. Nothing was changed.
    quiet: true

- name: Require a wheelhouse for this box
  ansible.builtin.assert:
    that: (maitre_wheels ~ '/SHA256SUMS') is file
    fail_msg: >-
      There are no wheels for {{ maitre_target }}. Maitre needs Python 3.11 or later;
      with that, run: make wheelhouse ARGS={{ maitre_target }}
    quiet: true

- name: Require PyTorch for nightly training
  ansible.builtin.assert:
    that: "'torch==' in maitre_requirements"
    fail_msg: "maitre_trains_nightly needs PyTorch. Run: make wheelhouse ARGS='--train {{ maitre_target }}'"
    quiet: true
  when: maitre_trains_nightly | bool

- name: Require a store's name, currency and time zone
  ansible.builtin.assert:
    that:
      - maitre_currency is defined and maitre_timezone is defined or maitre_is_set_up_in_browser
      - maitre_hostname is match('[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$')
    fail_msg: >-
      Set maitre_currency and maitre_timezone in the inventory, and name the store with
      lower-case letters, digits and dashes.
    quiet: true
  when: not maitre_is_office

- name: Find the file for its time zone
  ansible.builtin.script: find-zone {{ maitre_timezone | quote }}
  register: maitre_zone
  changed_when: false
  failed_when: false
  check_mode: false
  when: maitre_names_restaurant

- name: Require that the box knows that zone
  ansible.builtin.assert:
    that: maitre_zone.rc == 0
    fail_msg: >-
      This box knows no time zone {{ maitre_timezone }}. Use a name such as Europe/London. If the zone
      is a new one, first run there: sudo apt install tzdata. Nothing was changed.
    quiet: true
  when: maitre_names_restaurant

- name: Require a board's address and a quarter turn for the HDMI output
  ansible.builtin.assert:
    that:
      - maitre_hdmi_board is string and maitre_hdmi_board is match('(/board([?][A-Za-z0-9_=&%.-]*)?)?$')
      - maitre_hdmi_rotation | string in ['0', '90', '180', '270']
    fail_msg: >-
      Set maitre_hdmi_board to an address such as /board?lane=1, and maitre_hdmi_rotation to
      0, 90, 180 or 270. Nothing was changed.
    quiet: true

- name: Require that head office knows this store
  ansible.builtin.assert:
    that: maitre_broker_password_file is file
    fail_msg: >-
      There is no {{ maitre_broker_password_file }}. Run the playbook for head office too:
      --limit head_office,{{ inventory_hostname }}
    quiet: true
  when: maitre_is_in_fleet

- name: Ask whether a restored box replaces the old one
  ansible.builtin.assert:
    that:
      - maitre_restore_as in ['replace', 'new-store']
      - ansible_play_hosts_all | length == 1 and (ansible_limit is defined or not maitre_is_in_fleet)
      - maitre_restore == 'disk' or maitre_restore is abs and maitre_restore is file
    fail_msg: >-
      To restore, set maitre_restore to the full path of a backup, or to "disk". Say with
      maitre_restore_as whether this box is to "replace" the old one or is a "new-store".
      In a chain, name the box with --limit.
    quiet: true
  when: maitre_restore != ''

- name: Look for a login that has the service's name
  ansible.builtin.command: grep -E '^maitre:[^:]*:[0-9]{4,}:' /etc/passwd
  register: maitre_login
  changed_when: false
  failed_when: false
  check_mode: false

- name: Require that the user maitre is not a person's
  ansible.builtin.assert:
    that: maitre_login.rc != 0
    fail_msg: The service needs the user name maitre for itself. Give your login another name.
    quiet: true

- name: Look for a web server that head office's console would displace
  ansible.builtin.shell: >-
    ! grep -qs '^MAITRE_CONSOLE=.' /etc/maitre/environment &&
    { test -e /etc/nginx/nginx.conf || test -n "$(ss -Hlnt '( sport = 80 or sport = 443 or sport = 8080 )')"; }
  register: maitre_web_server
  changed_when: false
  failed_when: false
  check_mode: false
  when: maitre_is_office and maitre_console is undefined

- name: Ask before displacing it
  ansible.builtin.assert:
    that: maitre_web_server.rc != 0
    fail_msg: >-
      This machine has a web server already. Head office's console needs ports 80, 443 and 8080, and
      replaces nginx's configuration. Set maitre_console to true to go on, or to false for no console.
    quiet: true
  when: maitre_is_office and maitre_console is undefined

- name: Refuse another store's box
  ansible.builtin.import_tasks: right_box.yml
  when: not maitre_is_office
