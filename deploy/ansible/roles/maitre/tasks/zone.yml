---
- name: Install what gives the system the restaurant's time zone
  ansible.builtin.copy:
    src: "{{ item.src }}"
    dest: "{{ item.dest }}"
    mode: "{{ item.mode }}"
  loop:
    - { src: find-zone, dest: /usr/local/sbin/, mode: "0755" }
    - { src: follow-restaurant-zone, dest: /usr/local/sbin/, mode: "0755" }
    - { src: follow-restaurant-zone.service, dest: /etc/systemd/system/, mode: "0644" }
    - { src: follow-restaurant-zone.path, dest: /etc/systemd/system/, mode: "0644" }
  loop_control:
    label: "{{ item.src }}"
  notify: Reload systemd

- name: Set the time zone, so that the timers run at the restaurant's night
  ansible.builtin.command: follow-restaurant-zone
  register: maitre_followed
  changed_when: maitre_followed.stdout != ''

- name: Have it set once a restaurant is made in a browser
  ansible.builtin.systemd_service:
    name: follow-restaurant-zone.path
    enabled: true
    state: started
