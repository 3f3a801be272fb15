import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { groupBy } from '../../../src/runtime/batches.ts'
import { install, settingsWith, TOKEN, useClickHouse } from '../../support/installation.ts'
import { runFanpost } from '../../support/processes.ts'
import { startRecipient } from '../../support/recipient.ts'
import { eventually } from '../../support/wait.ts'

const clickhouse = useClickHouse()

const isType = (value: string) => ({ field: 'payload.type', op: 'eq', value })

async function installRules(
  rulesOf: (request: object) => object[],
  answer?,
  options: { delivery?: object; queues?: string[] } = {},
) {
  const recipient = await startRecipient(answer)
  const rules = rulesOf({ url: `${recipient.url}/{{ payload.n }}` })
  const settings = settingsWith([{ id: 'crm', brands: 'all', rules, delivery: options.delivery }], { dedupe: 'off' })
  const fanpost = await install(clickhouse(), { settings, queues: options.queues })
  return {
    ...fanpost,
    recipient,
    sent: () => recipient.received.map(({ url }) => url.slice(1)),
    emit: async (payload: object): Promise<string> => (await fanpost.send(payload)).body.id,
    ended: async (id: string, timeout?: number) => (await fanpost.finishedStory(id, timeout)).postbacks[0],
    async routed(id: string) {
      await eventually(async () => expect((await fanpost.story(id)).routed_at).toBeTruthy())
      return fanpost.story(id)
    },
  }
}

const cartRules =
  (terms: object, cancel: object = {}) =>
  (request: object) => [
    { id: 'reminder', when: isType('cart'), key: ['payload.cart'], ...terms, request },
    { id: 'bought', when: isType('paid'), cancel: { rule: 'reminder', key: ['payload.cart_id'], ...cancel } },
  ]

test('five cart updates give one reminder, and not before its delay', async () => {
  const fanpost = await installRules(cartRules({ delay: '2s', replace: true }))
  const ids = [await fanpost.emit({ type: 'cart', cart: 'other', n: 'other' })]
  for (const n of [1, 2, 3, 4, 5]) ids.push(await fanpost.emit({ type: 'cart', cart: 7, n }))
  const postbacks = await Promise.all(ids.map((id) => fanpost.ended(id)))
  expect(postbacks.map(({ reason }) => reason)).toEqual([null, ...Array(4).fill('replaced'), null])
  expect(fanpost.sent().sort()).toEqual(['5', 'other'])
  const { received_at } = await fanpost.story(ids[5])
  expect(fanpost.recipient.received.find(({ url }) => url === '/5').at).toBeGreaterThanOrEqual(
    Date.parse(received_at) + 2000,
  )
})

test('nothing is sent past its expiry: not a first attempt, a retry, a held postback or a replay of a failure', {
  timeout: 60_000,
}, async () => {
  const rules = (request: object) => [{ id: 'code', expires: { from: 'payload.until' }, request }]
  const answer = ({ url }) => ({ '/busy': 503, '/refused': 400 })[url] ?? 200
  const fanpost = await installRules(rules, answer, { delivery: { retry: { first: '1h' } } })
  const emit = (n: string, ms: number) => fanpost.emit({ n, until: Date.now() + ms })
  expect(await fanpost.ended(await emit('old', -1))).toMatchObject({
    status: 'expired',
    reason: 'past_expiry',
    attempts: [],
  })
  expect(await fanpost.ended(await emit('busy', 60_000))).toMatchObject({
    status: 'expired',
    reason: 'expires_before_retry',
  })
  const refused = await emit('refused', 5000)
  await fanpost.ended(refused)

  await fanpost.api('POST', '/watchers/crm/pause')
  const held = await fanpost.ended(await emit('held', 5000), 40_000)
  expect(held.status).toBe('expired')
  await fanpost.api('POST', '/watchers/crm/resume')
  await fanpost.api('POST', '/postbacks/replay', { watcher: 'crm' })
  expect((await fanpost.finishedStory(refused)).postbacks).toMatchObject([{ status: 'failed' }, { status: 'expired' }])
  expect(fanpost.sent()).toEqual(['busy', 'refused'])

  await fanpost.api('POST', '/postbacks/replay', { ids: [held.id] })
  expect((await fanpost.recipient.waitFor(3))[2].url).toBe('/held')
})

test('across three workers, a key has one send at a time and its versions never go back', async () => {
  const busy = new Set<string>()
  const overlaps: string[] = []
  const answer = async ({ url }) => {
    const [key] = url.split('-')
    if (busy.has(key)) overlaps.push(url)
    busy.add(key)
    await sleep(30)
    busy.delete(key)
    return fanpost.recipient.received.length % 5 === 0 ? 503 : 200
  }
  const rules = (request: object) => [{ id: 'state', key: ['payload.order'], version: 'payload.version', request }]
  const fanpost = await installRules(rules, answer, { delivery: { retry: { first: '20ms' } } })
  for (const _ of [1, 2]) await fanpost.startRoles({ queues: ['fanout', 'delivery'] })
  const orders = [0, 1, 2, 3, 4]
  for (const version of [1, 1, 1, 3, 2, 4, 4, 7, 5, 6, 8, 8, 9, 12, 12, 12, 10, 11]) {
    await Promise.all(orders.map((order) => fanpost.emit({ order, version, n: `${order}-${version}` })))
  }
  await fanpost.archived()

  expect(overlaps).toEqual([])
  const byOrder = groupBy(
    fanpost.sent().map((n) => n.split('-').map(Number)),
    ([order]) => order,
  )
  for (const order of orders) {
    const versions = byOrder.get(order).map(([, version]) => version)
    expect(versions).toEqual(versions.toSorted((a, b) => a - b))
    expect(versions.filter((version) => version === 12).length).toBeGreaterThanOrEqual(3)
  }
})

test('a cancellation holds for the events before it, whichever is routed first', async () => {
  const fanpost = await installRules(cartRules({}), undefined, { queues: ['delivery', 'archive'] })
  const earlier = await fanpost.emit({ type: 'cart', cart: 7, n: 'earlier' })
  await fanpost.sql`update pgboss.job set start_after = now() + interval '1 hour' where name = 'fanout'`
  const paid = await fanpost.emit({ type: 'paid', cart_id: '7' })
  await fanpost.startRoles({ queues: ['fanout'] })
  expect((await fanpost.routed(paid)).decisions[1]).toMatchObject({ outcome: 'matched', reason: 'nothing_waiting' })

  await fanpost.sql`update pgboss.job set start_after = now() where name = 'fanout'`
  const cancelled = await fanpost.ended(earlier)
  expect(cancelled).toMatchObject({ status: 'cancelled', reason: 'key_cancelled' })
  await fanpost.ended(await fanpost.emit({ type: 'cart', cart: 7, n: 'later' }))
  expect(fanpost.sent()).toEqual(['later'])

  await fanpost.api('POST', '/postbacks/replay', { ids: [cancelled.id] })
  expect((await fanpost.recipient.waitFor(2))[1].url).toBe('/earlier')
})

test('with `for`, it also holds for events that arrive after it', async () => {
  const fanpost = await installRules(cartRules({}, { for: '1h' }))
  await fanpost.routed(await fanpost.emit({ type: 'paid', cart_id: 7 }))
  const cancelled = await fanpost.ended(await fanpost.emit({ type: 'cart', cart: 7, n: 1 }))
  expect(cancelled.status).toBe('cancelled')

  await fanpost.api('POST', '/postbacks/replay', { ids: [cancelled.id] })
  await fanpost.recipient.waitFor(1)
  const again = await fanpost.routed(await fanpost.emit({ type: 'paid', cart_id: 7 }))
  expect(again.decisions[1].reason).toBe('too_late')
})

test('replaying what an operator cancelled does not overrule a cancellation of its key', async () => {
  const fanpost = await installRules(cartRules({ delay: '1h' }))
  const { id, postbacks } = await fanpost.routed(await fanpost.emit({ type: 'cart', cart: 7, n: 1 }))
  await fanpost.api('POST', '/postbacks/cancel', { ids: [postbacks[0].id] })
  await fanpost.routed(await fanpost.emit({ type: 'paid', cart_id: 7 }))
  await fanpost.api('POST', '/postbacks/replay', { ids: [postbacks[0].id] })
  expect((await fanpost.finishedStory(id)).postbacks.map(({ reason }) => reason)).toEqual(['operator', 'key_cancelled'])
})

test('a cancellation is too late for a send whose worker died', async () => {
  const fanpost = await installRules(cartRules({}), undefined, { delivery: { uncertain: 'fail' }, queues: ['fanout'] })
  const { id } = await fanpost.routed(await fanpost.emit({ type: 'cart', cart: 7, n: 1 }))
  await fanpost.sql`
    update fanpost.postbacks
    set status = 'sending', lease_token = gen_random_uuid(), lease_until = now(),
        attempts = jsonb_build_array(jsonb_build_object('started_at', now(), 'outcome', 'unknown'))`
  await fanpost.startRoles({ queues: ['delivery'] })
  expect((await fanpost.ended(id)).reason).toBe('uncertain')
  expect((await fanpost.routed(await fanpost.emit({ type: 'paid', cart_id: 7 }))).decisions[1].reason).toBe('too_late')
})

test('a replay warns that an expired postback may have arrived, from either store', async () => {
  const fanpost = await installRules(
    (request) => [{ id: 'code', expires: '1m', request }],
    () => undefined,
    {
      delivery: { timeout: '100ms', retry: { first: '1h' } },
    },
  )
  await fanpost.ended(await fanpost.emit({ n: 1 }))
  const dryRun = async () => (await fanpost.api('POST', '/postbacks/replay', { status: 'expired', dry_run: true })).body
  expect(await dryRun()).toMatchObject({ count: 1, may_have_arrived: 1 })
  await fanpost.archived()
  await fanpost.api('POST', '/cleanup')
  expect(await dryRun()).toMatchObject({ count: 1, may_have_arrived: 1 })
})

test('a cancellation says what it stopped and when it was too late, also after cleanup', async () => {
  let release = (_status: number) => {}
  const answer = ({ url }) => (url === '/slow' ? new Promise((resolve) => (release = resolve)) : 200)
  const fanpost = await installRules(cartRules({ delay: { from: 'payload.at' } }), answer, {
    delivery: { retry: { first: '10ms' } },
  })
  const cart = async (n: string, inMs: number) =>
    await fanpost.routed(await fanpost.emit({ type: 'cart', cart: n, n, at: Date.now() + inMs }))
  const pay = async (cart_id: string) =>
    (await fanpost.post(JSON.stringify({ type: 'paid', cart_id }), { prefer: 'wait=20' })).body.decisions[0]

  const sent = await fanpost.ended((await cart('sent', 0)).id)
  await fanpost.archived()
  await fanpost.api('POST', '/cleanup')
  expect(await pay('sent')).toMatchObject({ reason: 'too_late', too_late: [sent.id], cancelled: [] })
  const [again] = (await cart('sent', 30 * 86_400_000)).postbacks
  expect(again).toMatchObject({ status: 'pending', reason: 'delay' })
  expect(await pay('sent')).toMatchObject({ reason: 'cancelled', too_late: [], cancelled: [again.id] })

  const slow = await cart('slow', 0)
  await fanpost.recipient.waitFor(2)
  expect(await pay('slow')).toMatchObject({ reason: 'too_late', too_late: [slow.postbacks[0].id] })
  release(503)
  expect(await fanpost.ended(slow.id)).toMatchObject({ status: 'cancelled', attempts: [{ status_code: 503 }] })

  await fanpost.ended((await cart('by-hand', 0)).id)
  const waiting = await cart('by-hand', 3_600_000)
  const env = { FANPOST_URL: fanpost.adminUrl, FANPOST_ADMIN_TOKEN: TOKEN }
  const cancel = (...rest: string[]) => runFanpost(['cancel', '--watcher', 'crm', '--key', 'by-hand', ...rest], env)
  expect(await cancel()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('`key` goes with `watcher` and `rule`'),
  })
  expect((await cancel('--rule', 'remindr')).stderr).toContain('use one of: reminder')
  expect((await cancel('--rule', 'reminder', '--dry-run')).stdout).toMatch(/^1 postback would be cancelled/)
  expect((await cancel('--rule', 'reminder')).stdout).toMatch(/^1 postback cancelled.\nLeft out: 1 too late/)
  expect((await fanpost.ended(waiting.id)).status).toBe('cancelled')
})

test('Watchers on two workers share a named rate, and one person’s rate holds up nobody else', async () => {
  const recipient = await startRecipient()
  const rates = [
    { id: 'provider', count: 10, per: '1s' },
    { id: 'person', count: 2, per: '1h', by: ['payload.user'] },
  ]
  const watchers = ['a', 'b'].map((id) => ({
    id,
    brands: 'all',
    rules: [{ id: 'all', rates, request: { url: `${recipient.url}/{{ payload.user }}` } }],
  }))
  const fanpost = await install(clickhouse(), { settings: settingsWith(watchers, { dedupe: 'off' }) })
  await fanpost.startRoles({ queues: ['delivery'] })
  await fanpost.send([...Array(3).fill({ user: 'eager' }), ...Array.from({ length: 14 }, (_, user) => ({ user }))])
  await recipient.waitFor(30)

  const starts = (await fanpost.sql`select started_at from fanpost.attempts order by 1`).map(({ started_at }) =>
    started_at.getTime(),
  )
  for (const [index, at] of starts.slice(10).entries()) expect(at - starts[index]).toBeGreaterThanOrEqual(950)
  expect(recipient.received.filter(({ url }) => url === '/eager')).toHaveLength(2)
  await eventually(async () =>
    expect(
      await fanpost.count(`fanpost.postbacks where reason = 'rate' and due_at > now() + interval '55 minutes'`),
    ).toBe(4),
  )
  const metrics = await (await fetch(`${fanpost.adminUrl}/metrics`)).text()
  for (const rate of ['provider', 'person'])
    expect(metrics).toMatch(new RegExp(`fanpost_rate_turns_total\\{rate="${rate}",result="\\w+"\\} [1-9]`))
})
