---
- name: Read the first-run code, if the console has no password yet
  ansible.builtin.command: cat /var/lib/maitre/setup-code
  register: maitre_code
  changed_when: false
  failed_when: false

- name: Say what to do next
  ansible.builtin.debug:
    msg: "{{ maitre_findings + trust + [console] }}"
  vars:
    trust: >-
      {{ [] if maitre_certificate else
         ['On each screen, first open http://' ~ maitre_address ~ '/trust']
         + maitre_own_certificate.stdout_lines | default([]) | select('search', 'fingerprint') | list }}
    console: >-
      {{ 'Then open https://' ~ maitre_address ~ '/setup and enter ' ~ maitre_code.stdout
         if maitre_code.stdout | default('') else 'The console is at https://' ~ maitre_address }}
