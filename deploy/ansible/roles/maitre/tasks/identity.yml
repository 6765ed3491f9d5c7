---
- name: Check a restaurant that has just been restored, too
  ansible.builtin.import_tasks: right_box.yml

- name: Set its name and region
  ansible.builtin.command:
    argv: "{{ ['maitre', 'settings', '--json'] + options | reject('match', '--[a-z]+=$') | list }}"
    expand_argument_vars: false
  vars:
    options: ["--name={{ maitre_name }}", "--region={{ maitre_region }}"]
  register: maitre_named
  changed_when: maitre_named.stdout != maitre_stored.stdout
  when: (maitre_name != '' or maitre_region != '') and maitre_stored.stdout.startswith('{')

- name: Join the fleet
  ansible.builtin.command: >-
    maitre fleet join --store={{ inventory_hostname | quote }} --broker=mqtts://{{ fleet_broker | quote }}
    --ca=/etc/maitre/broker.crt --password-file=/etc/maitre/broker-password
    --trust=/etc/maitre/keys/signing.pub --trust=/etc/maitre/spare/signing.pub
    {{ '--share' if maitre_shares_sales | bool else '' }}
  register: maitre_joined
  changed_when: maitre_joined.stdout.startswith('Joined')
  when: maitre_is_in_fleet
