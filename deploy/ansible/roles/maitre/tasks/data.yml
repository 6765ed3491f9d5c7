---
- name: See whether the box holds data
  ansible.builtin.stat:
    path: "{{ maitre_database }}"
    get_checksum: false
  register: maitre_data

- name: Say that data which is there stays
  ansible.builtin.debug:
    msg: This box holds data already, so nothing is restored. To replace it, run `sudo maitre restore` there.
  when: maitre_restore != '' and maitre_data.stat.exists

- name: Restore a backup
  when: maitre_restore != '' and not maitre_data.stat.exists
  block:
    - name: Send the backup
      ansible.builtin.copy:
        src: "{{ maitre_restore }}"
        dest: /var/backups/maitre/restored.zip
        owner: maitre
        mode: "0600"
      diff: false
      when: maitre_restore != 'disk'

    - name: Mount the backup disk
      ansible.builtin.systemd_service:
        name: mnt-maitre.mount
        state: started
        daemon_reload: true
      when: maitre_restore == 'disk'

    # In memory, and in no command line, since the journal records those.
    - name: Send the recovery key
      ansible.builtin.copy:
        content: "{{ maitre_recovery_key }}"
        dest: /run/maitre-recovery-key
        mode: "0600"
      no_log: true
      when: maitre_recovery_key != ''

    - name: Verify the backup, and restore it
      ansible.builtin.command:
        cmd: >-
          maitre restore --{{ maitre_restore_as }}
          {{ '--recovery-key-file /run/maitre-recovery-key' if maitre_recovery_key else '' }}
          {{ '/mnt/maitre' if maitre_restore == 'disk' else '/var/backups/maitre/restored.zip' }}
        creates: "{{ maitre_database }}"
      environment:
        MAITRE_RELEASE: "{{ maitre_release }}"
      register: maitre_restored

    - name: Show what was restored
      ansible.builtin.debug:
        msg: "{{ maitre_restored.stderr_lines + maitre_restored.stdout_lines }}"

  always:
    - name: Remove the copy of the backup, and the recovery key
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: [/var/backups/maitre/restored.zip, /run/maitre-recovery-key]

    - name: Unmount the backup disk
      ansible.builtin.systemd_service:
        name: mnt-maitre.mount
        state: stopped
      when: maitre_restore == 'disk'

- name: Create the restaurant
  ansible.builtin.command:
    argv:
      - maitre
      - init
      - --currency={{ maitre_currency }}
      - --timezone={{ maitre_timezone }}
      - --day-starts={{ maitre_day_starts }}
    creates: "{{ maitre_database }}"
  environment:
    MAITRE_RELEASE: "{{ maitre_release }}"
  when: maitre_names_restaurant
