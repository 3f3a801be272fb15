id: fcm
name: Firebase Cloud Messaging push
vars:
  base_url: "https://fcm.googleapis.com"
  token_url: "https://oauth2.googleapis.com/token"
delivery:
  auth:
    scheme: oauth2
    grant: service_account
    key: "{{ secrets.service_account }}"
    scope: "https://www.googleapis.com/auth/firebase.messaging"
    token_url: "{{ vars.token_url }}"
  provider_id: response.json.name
each_rule:
  address: "{{ mapping.token }}"
  request:
    url: "{{ vars.base_url }}/v1/projects/{{ vars.project_id }}/messages:send"
    required: [mapping.token, mapping.text]
    json:
      message:
        token: "{{ mapping.token | trim }}"
        # Through a function, since FCM refuses a number where it wants a string.
        notification: { title: "{{ mapping.title | trim }}", body: "{{ mapping.text | trim }}" }
        data: "{{ mapping.data }}"
