---
- name: Install the unit that upgrades, also after a power cut
  ansible.builtin.copy:
    src: upgrade-maitre.service
    dest: /etc/systemd/system/upgrade-maitre.service
    mode: "0644"
  register: maitre_upgrade_unit

- name: Enable it
  ansible.builtin.systemd_service:
    name: upgrade-maitre.service
    enabled: true
    daemon_reload: "{{ maitre_upgrade_unit is changed }}"

- name: See which release is in service
  ansible.builtin.stat:
    path: "{{ item }}"
  loop: [/opt/maitre/current, /opt/maitre/upgrade]
  register: maitre_links

- name: Back up, switch to this release, check it, and go back if it fails
  ansible.builtin.command: upgrade-maitre {{ maitre_release | quote }}
  changed_when: true
  notify: Restart the HDMI board
  when: >-
    maitre_links.results[0].stat.lnk_target | default('') != maitre_release
    or maitre_links.results[1].stat.exists

- name: Run it from boot
  ansible.builtin.systemd_service:
    name: "{{ maitre_service }}"
    enabled: true
    state: started
