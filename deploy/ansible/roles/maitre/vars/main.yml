---
maitre_target: "{{ ansible_facts['architecture'] }}-{{ ansible_facts['python_version'].split('.')[:2] | join('.') }}"
maitre_wheels: "{{ maitre_wheelhouse }}/{{ maitre_target }}"
maitre_requirements: "{{ lookup('ansible.builtin.file', maitre_wheels ~ '/requirements.txt') }}"
maitre_version: "{{ maitre_requirements | regex_findall('maitre-edge==([^ ]+)') | first }}"
maitre_digest: "{{ lookup('ansible.builtin.file', maitre_wheels ~ '/SHA256SUMS') | hash('sha256') }}"
maitre_release: /opt/maitre/releases/{{ maitre_version }}-{{ maitre_digest[:10] }}

maitre_service: "{{ 'maitre-collect' if maitre_is_office else 'maitre' }}.service"
maitre_has_console: "{{ maitre_is_office and maitre_console | default(true) | bool }}"
maitre_database: /var/lib/maitre/{{ 'fleet' if maitre_is_office else 'maitre' }}.db
maitre_broker_user: "{{ 'head-office' if maitre_is_office else inventory_hostname }}"
maitre_broker_password_file: "{{ fleet_secrets_folder }}/passwords/{{ maitre_broker_user }}"
maitre_is_in_fleet: "{{ fleet_broker is defined }}"
maitre_is_set_up_in_browser: "{{ maitre_currency is undefined and maitre_timezone is undefined and not maitre_is_in_fleet }}"
maitre_names_restaurant: "{{ not (maitre_is_office or maitre_is_set_up_in_browser) }}"

maitre_installed: "{{ maitre_listing.stdout | regex_findall('^installed:(.*)$', multiline=true) }}"
maitre_uses_timesyncd: "{{ maitre_installed | intersect(['chrony', 'ntp', 'ntpsec', 'openntpd']) == [] }}"
maitre_packages: >-
  {{ ['python3-venv']
     + (['systemd-timesyncd'] if maitre_uses_timesyncd else [])
     + ([] if maitre_is_office else ['avahi-daemon'])
     + (['nginx'] if maitre_has_console or not maitre_is_office else [])
     + (maitre_board_packages if maitre_hdmi_board and not maitre_is_office else []) }}
maitre_board_packages: [sway, seatd, udev, chromium, libgl1-mesa-dri, fonts-noto-core, fonts-wqy-microhei]
