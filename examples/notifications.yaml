# A shop's notifications. It writes them to an outbox in its own transactions, and its mail provider reports back.
platforms: [{ id: shop }, { id: mail-provider }]

brands: [{ id: acme }]

sources:
  - id: shop-acme
    platform: shop
    brand: acme
    secrets: { shop_database: "${SHOP_DATABASE_URL}" }
    outbox: { database: shop_database } # make the table with `fanpost outbox-sql`
    contract:
      accepts:
        - { type: cart.updated, required: [payload.cart_id, payload.email] }
        - { type: order.paid, version: 2, required: [payload.cart_id, payload.order_id, payload.email] }
        - { type: order.changed, required: [payload.order_id, payload.version] }
        - { type: login.code, required: [payload.phone, payload.code] }

  - id: mail-receipts
    platform: mail-provider
    brand: acme
    keys: ["${RECEIPTS_KEY}"]
    dedupe: off # a repeated receipt counts once anyway
    receipts:
      postback: payload.message_id # the Message-ID holds the postback's id
      received: { field: payload.event, op: eq, value: delivered }
      bounced: { field: payload.event, op: eq, value: bounce }
      complained: { field: payload.event, op: eq, value: spam }
      permanent: { field: payload.severity, op: eq, value: hard }

watchers:
  - id: mail
    brands: [acme]
    secrets: { smtp: "${SMTP_URL}" }
    smtp: { url: "{{ secrets.smtp }}", from: "Acme <shop@acme.example>" }
    delivery: { concurrency_per_worker: 4 }
    rules:
      - id: paid
        when: { field: event.type, op: eq, value: order.paid }
        email:
          to: "{{ payload.email }}"
          subject: "Order {{ payload.order_id }} is paid"
          text: "Thank you, {{ payload.name | default: 'dear customer' }}."
          html: "<p>Thank you, <b>{{ payload.name | default: 'dear customer' }}</b>.</p>"

      # One reminder, an hour after the cart's last change, unless the order is paid first.
      - id: reminder
        when: { field: event.type, op: eq, value: cart.updated }
        delay: 1h
        expires: 1d
        key: [payload.cart_id]
        replace: true
        rates: [{ count: 2, per: 7d, by: [payload.email] }]
        email: { to: "{{ payload.email }}", subject: Still thinking?, text: Your cart is waiting for you. }

      - id: no-reminder
        when: { field: event.type, op: eq, value: order.paid }
        cancel: { rule: reminder, key: [payload.cart_id] }

  - id: sms
    preset: twilio
    brands: [acme]
    when: { field: event.type, op: eq, value: login.code }
    vars: { account_sid: AC00000000000000000000000000000000, from: "+15005550006" }
    secrets: { auth_token: "${TWILIO_AUTH_TOKEN}" }
    mapping: { to: "{{ payload.phone }}", text: "Your code is {{ payload.code }}" }
    each_rule:
      expires: 5m # a late code is worse than none
      rates: [{ id: twilio, count: 10, per: 1s }]

  # The warehouse never gets an order's older state after a newer one.
  - id: warehouse
    brands: [acme]
    when: { field: event.type, op: eq, value: order.changed }
    secrets: { amqp: "${AMQP_URL}" }
    amqp: { url: "{{ secrets.amqp }}" }
    rules:
      - id: state
        key: [payload.order_id]
        version: payload.version
        publish: { exchange: amq.topic, routing_key: "{{ event.type }}", body: original }
