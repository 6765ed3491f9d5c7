---
- name: Read the first-run code, if the console has no password yet
  ansible.builtin.command: cat /var/lib/maitre/setup-code
  register: maitre_code
  changed_when: false
  failed_when: false

- name: Say what to do next
  vars:
    lines: "{{ maitre_findings + trust + [console] }}"
    trust: >-
      {{ [] if maitre_certificate else
         ['On each screen, first open http://' ~ maitre_address ~ '/trust']
         + maitre_own_certificate.stdout_lines | default([]) | select('search', 'fingerprint') | list }}
    console: >-
      {{ 'Then open https://' ~ maitre_address ~ '/setup and enter ' ~ maitre_code.stdout
         if maitre_code.stdout | default('') else 'The console is at https://' ~ maitre_address }}
  block:
    - name: Show it
      ansible.builtin.debug:
        msg: "{{ lines }}"

    - name: Leave it for deploy/install to end with
      ansible.builtin.copy:
        content: "{{ lines | join('\n') }}\n"
        dest: "{{ maitre_welcome_file }}"
        mode: "0600"
      changed_when: false
      when: maitre_welcome_file is defined
