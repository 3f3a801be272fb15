import { expect, test } from 'vitest'
import { createApplication } from '../../support/application.ts'
import { install, settingsWith, useClickHouse } from '../../support/installation.ts'
import { startRecipient } from '../../support/recipient.ts'
import { eventually } from '../../support/wait.ts'

const clickhouse = useClickHouse()

let slots = 0

async function installCdc() {
  const app = await createApplication()
  await app.sql.unsafe(`
    create table orders (id bigint primary key, total numeric, paid boolean, at timestamptz, tags numeric[], extra jsonb, notes text);
    alter table orders alter notes set storage external;
    create publication orders for table orders`)
  const recipient = await startRecipient()
  const slot = `orders_${process.pid}_${slots++}`
  const watcher = {
    id: 'crm',
    brands: 'all',
    rules: [{ id: 'all', request: { url: `${recipient.url}/{{ event.type }}`, body: 'original' } }],
  }
  const settings = (rest: object = {}) =>
    settingsWith([watcher], app.source({ cdc: { database: 'app', publication: 'orders', slot }, ...rest }))
  const fanpost = await install(clickhouse(), { settings: settings() })
  const isRead = (active: boolean) =>
    eventually(async () =>
      expect(
        await app.sql`select from pg_stat_replication where pid = (select active_pid from pg_replication_slots where slot_name = ${slot}) and state <> 'startup'`,
      ).toHaveLength(Number(active)),
    )
  await isRead(true)
  return { app, recipient, fanpost, slot, settings, isRead }
}

test('changes arrive with their table, operation and rows, exactly', async () => {
  const { app, recipient } = await installCdc()
  const next = async (statement: string) => {
    await app.sql.unsafe(statement)
    const [{ url, body }] = (await recipient.waitFor(1)).splice(0)
    return { url, body, ...JSON.parse(body) }
  }
  const inserted = await next(
    `insert into orders values (9007199254740993, 12.50, true, '2026-03-01 09:00:00.123456-05', '{1.10,NaN}', '{"n": 9007199254740993}', repeat('x', 9000))`,
  )
  expect(inserted).toMatchObject({
    url: '/orders.insert',
    schema: 'public',
    table: 'orders',
    operation: 'insert',
    old: null,
  })
  expect(inserted.body).toContain(
    '"new":{"id":9007199254740993,"total":12.50,"paid":true,"at":"2026-03-01T14:00:00.123456Z","tags":[1.10,"NaN"],"extra":{"n":9007199254740993},',
  )

  expect(await next('update orders set id = 1')).toMatchObject({
    new: { id: 1 },
    unchanged: ['notes'],
    body: expect.stringContaining('"old":{"id":9007199254740993}'),
  })
  await app.sql`alter table orders replica identity full`
  expect(await next('update orders set paid = false')).toMatchObject({
    new: { paid: false, notes: 'x'.repeat(9000) },
    old: { paid: true },
  })
  expect(await next('delete from orders')).toMatchObject({
    operation: 'delete',
    new: null,
    old: { id: 1, paid: false },
  })
  expect(await next('truncate orders')).toMatchObject({ operation: 'truncate', new: null, old: null })
})

test('a transaction cut off half-way is read again by one of two replicas, and each change sends once', async () => {
  const { app, recipient, fanpost, slot } = await installCdc()
  await fanpost.startRoles({ intake: true })
  await fanpost.sql.unsafe(`
    create function hold() returns trigger language plpgsql as $$ begin perform pg_advisory_xact_lock_shared(77); return new; end $$;
    create trigger hold before insert on fanpost.events for each row when (new.payload like '%"id":10,%') execute function hold()`)
  await fanpost.sql.begin(async (tx) => {
    await tx`select pg_advisory_xact_lock(77)`
    await app.sql`insert into orders (id) select generate_series(1, 20)`
    await recipient.waitFor(9)
    await app.sql`select pg_terminate_backend(active_pid) from pg_replication_slots where slot_name = ${slot}`
  })
  await recipient.waitFor(20)
  await app.sql`insert into orders (id) values (21)`
  await recipient.waitFor(21)
  await fanpost.archived()
  expect(recipient.received.map(({ body }) => JSON.parse(body).new.id).sort((a, b) => a - b)).toEqual(
    Array.from({ length: 21 }, (_, n) => n + 1),
  )
  expect(await fanpost.count(`fanpost.events where status = 'duplicate'`)).toBeGreaterThanOrEqual(9)
})

test('changes made while nobody reads arrive later, lag is a metric, and removing the source names the slot', async () => {
  const { app, recipient, fanpost, slot, settings, isRead } = await installCdc()
  await fanpost.apply(settings({ enabled: false }))
  await isRead(false)
  await app.sql`insert into orders (id) values (1), (2)`
  await fanpost.apply(settings())
  await recipient.waitFor(2)
  await eventually(async () =>
    expect(await (await fetch(`${fanpost.adminUrl}/metrics`)).text()).toMatch(
      /^fanpost_cdc_slot_lag_bytes\{source="shop-acme"\} \d+$/m,
    ),
  )
  expect((await fanpost.api('DELETE', '/sources/shop-acme')).body.warning).toContain(
    `select pg_drop_replication_slot('${slot}')`,
  )
  await isRead(false)

  await fanpost.apply(settings({ cdc: { database: 'app', publication: 'absent', slot: `${slot}_b` } }))
  await eventually(async () =>
    expect((await fanpost.api('GET', '/status')).body.sources[0].reader.error).toContain(
      'there is no publication "absent"',
    ),
  )
  expect(await app.sql`select from pg_replication_slots where slot_name = ${`${slot}_b`}`).toHaveLength(0)
})

test('a slot that cannot give the changes is not reported as read', async () => {
  const other = await createApplication()
  await other.sql`create publication orders for table fanpost_outbox`
  const { app, fanpost, slot, settings, isRead } = await installCdc()
  const reports = (text: string | null) =>
    eventually(async () => {
      const { error } = (await fanpost.api('GET', '/status')).body.sources[0].reader
      expect(error).toEqual(text && expect.stringContaining(text))
    })

  await fanpost.apply(settings({ secrets: { app: other.url } }))
  await reports('the slot belongs to the database')
  await isRead(false)

  await app.sql.unsafe('drop publication orders')
  await app.sql`insert into orders (id) values (1)`
  await app.sql`create publication orders for table orders`
  await fanpost.apply(settings())
  // From 18 on, PostgreSQL skips those changes by itself.
  const [{ version }] = await app.sql`select current_setting('server_version_num')::int as version`
  await reports(version < 180_000 ? 'pg_drop_replication_slot' : null)

  await app.sql.begin(async (tx) => {
    await tx`insert into orders (id) values (2)`
    await fanpost.apply(settings({ cdc: { database: 'app', publication: 'orders', slot: `${slot}_b` } }))
    await reports('the slot is being made')
  })
  await reports(null)
})
