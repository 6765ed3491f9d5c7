---
- name: Follow the restaurant's time zone
  ansible.builtin.import_tasks: zone.yml
  when: not maitre_is_office

- name: Back up every night
  ansible.builtin.systemd_service:
    name: maitre-backup.timer
    enabled: true
    state: started

- name: Train every night, if that is wanted
  ansible.builtin.systemd_service:
    name: maitre-train.timer
    enabled: "{{ wanted }}"
    state: "{{ 'started' if wanted else 'stopped' }}"
  vars:
    wanted: "{{ maitre_trains_nightly | bool and not maitre_is_office }}"
