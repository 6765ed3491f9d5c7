---
- name: Add the user that the board's browser runs as
  ansible.builtin.user:
    name: hdmi-board
    system: true
    groups: [video, render]
    home: /run/hdmi-board
    create_home: false
    shell: /usr/sbin/nologin

- name: Install the board's unit, and the script that pairs it
  ansible.builtin.copy:
    src: "{{ item.file }}"
    dest: "{{ item.path }}"
    mode: "{{ item.mode }}"
  loop:
    - { file: hdmi-board.service, path: /etc/systemd/system/hdmi-board.service, mode: "0644" }
    - { file: pair_hdmi_board.py, path: /usr/local/sbin/pair-hdmi-board, mode: "0755" }
  loop_control:
    label: "{{ item.path }}"
  notify: [Reload systemd, Restart the HDMI board]

- name: Say which board to show
  ansible.builtin.copy:
    content: "{{ maitre_hdmi_board }}\n"
    dest: /etc/maitre/hdmi-board.page
    mode: "0644"
  notify: Restart the HDMI board

- name: Set up the display
  ansible.builtin.template:
    src: hdmi-board.sway.j2
    dest: /etc/maitre/hdmi-board.sway
    mode: "0644"
  notify: Restart the HDMI board

- name: Show the board from boot
  ansible.builtin.systemd_service:
    name: hdmi-board
    enabled: true
    state: started
