---
- name: Read the settings of the restaurant that the box holds
  ansible.builtin.command:
    cmd: maitre settings --json
    removes: /opt/maitre/current
  register: maitre_stored
  changed_when: false
  failed_when: false
  check_mode: false

- name: Require that it is the inventory's restaurant
  ansible.builtin.assert:
    that:
      - stored.currency == maitre_currency | trim | upper
      - stored.timezone | lower == maitre_timezone | lower
      - not maitre_is_in_fleet or stored.store in [none, inventory_hostname]
    fail_msg: >-
      This box holds {{ stored.store or 'a restaurant' }}, in {{ stored.currency }} and {{ stored.timezone }}.
      The inventory says {{ inventory_hostname }}, in {{ maitre_currency }} and {{ maitre_timezone }}.
      Is it the right box?
    quiet: true
  vars:
    stored: "{{ maitre_stored.stdout | from_json }}"
  when: maitre_names_restaurant and maitre_stored.stdout.startswith('{')
