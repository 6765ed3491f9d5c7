---
- name: Check the box and the inventory before changing anything
  ansible.builtin.import_tasks: preflight.yml

- name: Prepare the operating system
  ansible.builtin.import_tasks: system.yml

- name: Install this release beside any other
  ansible.builtin.import_tasks: release.yml

- name: Create or restore the data
  ansible.builtin.import_tasks: data.yml

- name: Put the release into service
  ansible.builtin.import_tasks: service.yml

- name: Schedule backups and training
  ansible.builtin.import_tasks: timers.yml

- name: Set up head office's console
  ansible.builtin.import_tasks: console.yml
  when: maitre_is_office

- name: Set up the store
  when: not maitre_is_office
  block:
    - name: Name it, and join it to head office
      ansible.builtin.import_tasks: identity.yml

    - name: Have it restart by itself if it hangs
      ansible.builtin.import_tasks: watchdog.yml

    - name: Give it its name on the LAN
      ansible.builtin.import_tasks: name.yml

    - name: Serve the LAN
      ansible.builtin.import_tasks: lan.yml

    - name: Show a board on its HDMI output
      ansible.builtin.import_tasks: hdmi_board.yml
      when: maitre_hdmi_board != ''

    - name: Look for an earlier board
      ansible.builtin.stat:
        path: /etc/systemd/system/hdmi-board.service
      register: maitre_board_unit

    - name: Switch off a board that is no longer wanted
      ansible.builtin.systemd_service:
        name: hdmi-board
        enabled: false
        state: stopped
      when: maitre_hdmi_board == '' and maitre_board_unit.stat.exists

    - name: Prove that it works
      ansible.builtin.import_tasks: proof.yml
