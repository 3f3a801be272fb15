# Orders' changes, read from PostgreSQL's log with no change to the application. In its database, once:
#   alter table orders replica identity full;  -- so that an update has the old row
#   create publication orders for table orders;
platforms: [{ id: shop }]

brands: [{ id: acme }]

sources:
  - id: shop-acme
    platform: shop
    brand: acme
    secrets: { shop_database: "${SHOP_DATABASE_URL}" }
    cdc: { database: shop_database, publication: orders, slot: fanpost_orders }

watchers:
  - id: shipping
    brands: [acme]
    rules:
      - id: became-paid
        when:
          all:
            - { field: event.type, op: eq, value: orders.update }
            - { field: payload.new.status, op: eq, value: paid }
            - { field: payload.old.status, op: ne, value: paid }
        request:
          url: "https://shipping.example/orders"
          json: { order: "{{ payload.new.id }}", total: "{{ payload.new.total }}" }
