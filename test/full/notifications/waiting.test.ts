import { expect, test } from 'vitest'
import { install, settingsWith, useClickHouse, watcherFor } from '../../support/installation.ts'
import { startRecipient } from '../../support/recipient.ts'
import { eventually } from '../../support/wait.ts'

const clickhouse = useClickHouse()

const WAIT = { prefer: 'respond-async, wait=600' }

test('a sender who waits gets the results, also for a repeat and for a batch', async () => {
  const recipient = await startRecipient(({ url }) => (url.startsWith('/strict') ? 400 : 200))
  const erring = {
    id: 'erring',
    brands: 'all',
    rules: [{ id: 'all', request: { url: `${recipient.url}/{{ payload.absent }}` } }],
  }
  const watchers = [watcherFor(recipient.url), watcherFor(recipient.url, 'strict'), erring]
  const fanpost = await install(clickhouse(), {
    settings: settingsWith(watchers, { reply: 'OK', required: ['payload.click_id'] }),
  })

  const first = await fanpost.post('{"click_id":"c1"}', WAIT)
  expect(first.headers.get('preference-applied')).toBe('wait=30')
  expect(first.body).toMatchObject({
    status: 'accepted',
    complete: true,
    postbacks: [
      { watcher: 'tracker', rule: 'all', status: 'delivered', status_code: 200 },
      { watcher: 'strict', status: 'failed', reason: 'refused', status_code: 400 },
    ],
    decisions: [{ watcher: 'erring', outcome: 'error', reason: 'missing_field' }],
  })
  const { body } = await fanpost.post('[{"click_id":"c1"}, {}, {"click_id":"c2"}]', WAIT)
  expect(body.results).toMatchObject([
    { status: 'duplicate', postbacks: first.body.postbacks },
    { status: 'rejected' },
    { status: 'accepted', complete: true, postbacks: [{ status: 'delivered' }, { status: 'failed' }] },
  ])
  expect((await fanpost.post('{"click_id":"c3"}', { prefer: 'wait=soon' })).text).toBe('OK')

  await fanpost.archived()
  await fanpost.api('POST', '/cleanup')
  expect((await fanpost.post('{"click_id":"c1"}', WAIT)).body).toMatchObject({ status: 'duplicate', partial: true })
})

test('on a time-out or a shutdown the event is still accepted, and still delivered', async () => {
  let release = (_status: number) => {}
  const released = new Promise<number>((resolve) => (release = resolve))
  const recipient = await startRecipient(() => released)
  const fanpost = await install(clickhouse(), {
    settings: settingsWith([watcherFor(recipient.url, 'tracker', { delivery: { timeout: '1m' } })]),
  })
  const late = await fanpost.post('{"click_id":"c1"}', { prefer: 'wait=1' })
  expect(late).toMatchObject({ code: 200, body: { status: 'accepted', complete: false } })

  const replica = await fanpost.startRoles({ intake: true })
  await eventually(async () => expect((await replica.request('/readyz')).code).toBe(200))
  const cut = replica.post('{"click_id":"c2"}', WAIT)
  await recipient.waitFor(2)
  await replica.stop()
  expect((await cut).body).toMatchObject({ status: 'accepted', complete: false })

  release(200)
  for (const { body } of [late, await cut])
    expect((await fanpost.finishedStory(body.id)).postbacks).toMatchObject([{ status: 'delivered' }])
})

test('a contract checks each version’s own fields, and Rules can test the type and the version', async () => {
  const recipient = await startRecipient()
  const accepts = [
    { type: 'order.paid', version: 1, required: ['payload.order_id'] },
    { type: 'order.paid', version: 2, required: ['payload.order.id'] },
  ]
  const when = {
    all: [
      { field: 'event.type', op: 'eq', value: 'order.paid' },
      { field: 'event.schema_version', op: 'gte', value: 2 },
    ],
  }
  const watcher = { id: 'crm', brands: 'all', rules: [{ id: 'new', when, request: { url: recipient.url } }] }
  const fanpost = await install(clickhouse(), {
    settings: settingsWith([watcher], { contract: { version: 'payload.v', accepts }, dedupe: 'off' }),
  })
  const send = async (payload: object) =>
    (await fanpost.post(JSON.stringify({ type: 'order.paid', ...payload }), WAIT)).body

  expect(await send({ v: 3 })).toMatchObject({
    reason: 'unsupported_version',
    message: 'the version "3" is not accepted; this source takes: 1, 2',
  })
  expect(await send({})).toMatchObject({
    reason: 'unsupported_version',
    message: expect.stringContaining('no version (payload.v)'),
  })
  expect(await send({ type: 'order.lost', v: 1 })).toMatchObject({ reason: 'unsupported_type' })
  expect(await send({ v: 2, order_id: 5 })).toMatchObject({
    message: 'in schema version 2, payload.order.id is required',
  })
  expect(await send({ v: '1', order_id: 5 })).toMatchObject({ status: 'accepted', complete: true, postbacks: [] })
  const { id, postbacks } = await send({ v: 2, order: { id: 5 } })
  expect(postbacks).toMatchObject([{ status: 'delivered' }])
  await fanpost.archived()
  await fanpost.api('POST', '/cleanup')
  expect(await fanpost.story(id)).toMatchObject({ type: 'order.paid', schema_version: '2' })
})
