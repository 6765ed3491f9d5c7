---
- name: Reload systemd
  ansible.builtin.systemd_service:
    daemon_reload: true

- name: Restart systemd
  ansible.builtin.systemd_service:
    daemon_reexec: true

- name: Restart the journal
  ansible.builtin.systemd_service:
    name: systemd-journald
    state: restarted

- name: Restart time synchronisation
  ansible.builtin.systemd_service:
    name: systemd-timesyncd
    state: restarted
  when: maitre_uses_timesyncd

- name: Restart Avahi
  ansible.builtin.systemd_service:
    name: avahi-daemon
    state: restarted

- name: Reload nginx
  ansible.builtin.systemd_service:
    name: nginx
    state: reloaded

- name: Restart the HDMI board
  ansible.builtin.systemd_service:
    name: hdmi-board
    state: restarted
  when: maitre_board_unit.stat.exists | default(false) and maitre_hdmi_board != ''

- name: Restart head office's collector
  ansible.builtin.systemd_service:
    name: maitre-collect
    state: restarted
  when: maitre_is_office
