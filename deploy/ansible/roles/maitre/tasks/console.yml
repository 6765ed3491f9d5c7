---
- name: Run head office's console from boot, if it is wanted
  ansible.builtin.systemd_service:
    name: maitre-console.service
    enabled: "{{ maitre_has_console }}"
    state: "{{ 'started' if maitre_has_console else 'stopped' }}"

- name: Serve it with HTTPS
  when: maitre_has_console
  block:
    - name: Put nginx in front of it
      ansible.builtin.import_tasks: lan.yml

    - name: Put the changes into effect
      ansible.builtin.meta: flush_handlers

    # A certificate from the inventory is for a name that this machine may not reach itself by.
    - name: Prove that the console answers
      ansible.builtin.uri:
        url: https://localhost/healthz
        validate_certs: "{{ maitre_certificate == '' }}"
        ca_path: "{{ '/var/lib/maitre/tls/authority.pem' if maitre_certificate == '' else omit }}"
        use_proxy: false
      register: maitre_answer
      until: maitre_answer is succeeded
      retries: 10
      delay: 1

    - name: Say how to open it
      ansible.builtin.import_tasks: welcome.yml
      vars:
        maitre_address: "{{ maitre_other_names | first | default(ansible_host | default(inventory_hostname)) }}"
        maitre_findings: "{{ maitre_own_certificate.stdout_lines | default([]) | select('match', 'It is for') | list }}"
