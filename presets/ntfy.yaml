id: ntfy
name: ntfy push
vars: { base_url: "https://ntfy.sh" }
delivery:
  provider_id: response.json.id
  responses:
    - { when: { field: response.status, op: eq, value: 401 }, then: pause }
each_rule:
  request:
    url: "{{ vars.base_url }}/{{ mapping.topic }}"
    required: [mapping.topic, mapping.text]
    headers:
      title: "{{ mapping.title | optional }}"
      priority: "{{ mapping.priority | optional }}"
      tags: "{{ mapping.tags | optional }}"
      click: "{{ mapping.click | optional }}"
    text: "{{ mapping.text }}"
