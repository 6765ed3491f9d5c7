---
- name: Put the changes into effect
  ansible.builtin.meta: flush_handlers

- name: Get a real sequence and a real suggestion
  ansible.builtin.command: maitre self-test {{ '' if maitre_certificate else '--url=https://localhost' }}
  register: maitre_proof
  changed_when: false

- name: Say how to open it
  ansible.builtin.import_tasks: welcome.yml
  vars:
    maitre_address: "{{ maitre_hostname }}.local"
    maitre_findings: "{{ maitre_proof.stdout_lines | default([]) }}"
