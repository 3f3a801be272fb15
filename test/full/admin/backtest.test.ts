import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { saveFile } from '../../settings/fixtures.ts'
import { type Installation, install, settingsWith, TOKEN, useClickHouse } from '../../support/installation.ts'
import { runFanpost } from '../../support/processes.ts'
import { startRecipient } from '../../support/recipient.ts'

const clickhouse = useClickHouse()

const APPROVED = { field: 'payload.status', op: 'eq', value: 'approved' }
const SALES = ['approved', 'pending', 'approved', 'approved', 'pending', 'approved'].map((status, n) => ({
  click_id: `c${n}`,
  user: `u${n % 3}`,
  status,
}))

async function withHistory(rules: (url: string) => object[], options = {}) {
  const recipient = await startRecipient(({ url }) => (url.startsWith('/refused') ? 400 : 200))
  const tracker = { id: 'tracker', brands: 'all', secrets: { token: 'a-hidden-token' }, rules: rules(recipient.url) }
  const fanpost = await install(clickhouse(), { settings: settingsWith([tracker]), ...options })
  const ids: string[] = []
  for (const sale of SALES) {
    const { id } = (await fanpost.send(sale)).body
    await fanpost.finishedStory(id)
    ids.push(id)
  }
  await fanpost.send(SALES[0])
  await fanpost.post('not json')
  const withRule = (changes: object) => ({ watchers: [{ ...tracker, rules: [{ ...tracker.rules[0], ...changes }] }] })
  return { fanpost, recipient, tracker, ids, withRule }
}

/** Two events a page, so that every test crosses pages. */
async function backtest(fanpost: Installation, request: object) {
  const items = []
  let page
  do {
    const reply = await fanpost.api('POST', '/backtest', { limit: 2, ...request, cursor: page?.next })
    expect(reply.code, reply.text).toBe(200)
    expect(reply.text).not.toContain('hidden-token')
    page = reply.body
    items.push(...page.items)
  } while (page.next)
  const { from: _from, to: _to, ...rest } = page
  return { ...rest, items }
}

const sale = (url: string, rest = {}) => ({
  id: 'sale',
  when: APPROVED,
  request: { url: `${url}/?c={{ payload.click_id }}&t={{ secrets.token }}` },
  ...rest,
})

test('gains, losses and changes are the same in either store, and finding them sends and stores nothing', async () => {
  const limits = [{ count: 100, period: 'ever' }]
  const { fanpost, recipient, ids, withRule } = await withHistory((url) => [sale(url, { limits })])
  const settings = withRule({
    when: { field: 'payload.user', op: 'ne', value: 'u0' },
    request: { url: `${recipient.url}/v2?c={{ payload.click_id }}&t={{ secrets.token }}` },
    once: ['payload.click_id'],
  })
  const stored = async () => ({
    counters: [...(await fanpost.sql`select * from fanpost.counters`)],
    events: [...(await fanpost.sql`select id, version from fanpost.events order by id`)],
    postbacks: [...(await fanpost.sql`select id, version from fanpost.postbacks order by id`)],
    revision: (await fanpost.api('GET', '/settings')).headers.get('etag'),
    sent: recipient.received.length,
  })
  await fanpost.archived()
  const untouched = await stored()
  const both = () => Promise.all(['current', 'history'].map((baseline) => backtest(fanpost, { settings, baseline })))

  const results = await both()
  for (const { totals, items } of results) {
    expect(totals).toMatchObject({ events: 6, affected: 6, skipped: 0 })
    expect(totals.rules).toMatchObject([{ rule: 'sale', before: 4, after: 4, gained: 2, lost: 2, changed: 2 }])
    expect(items.map(({ event }) => event)).toEqual(ids)
    expect(items.map(({ kind }) => kind)).toEqual(['lost', 'gained', 'changed', 'lost', 'gained', 'changed'])
    expect(items[0].after).toMatchObject({ outcome: 'unmatched', message: expect.stringContaining('payload.user') })
    expect(items[2].before.request.url).toBe(`${recipient.url}/?c=c2&t={{ secrets.token }}`)
    expect(items[2].after.request.url).toBe(`${recipient.url}/v2?c=c2&t={{ secrets.token }}`)
  }
  expect(await stored()).toEqual(untouched)

  clickhouse().setMode('refusing')
  expect(await both()).toEqual(results.map((result) => ({ ...result, partial: true })))
  clickhouse().setMode('up')
  await fanpost.api('POST', '/cleanup')
  expect(await fanpost.count('fanpost.events')).toBe(0)
  expect(await both()).toEqual(results)
  expect((await backtest(fanpost, { settings, examples: 1 })).items).toEqual(results[0].items.slice(0, 3))
})

test('an unchanged draft makes no difference, whatever its ids, samples, limits and replays, and wherever it starts', async () => {
  const { fanpost, tracker, ids } = await withHistory((url) => [
    { id: 'fails', request: { url: `${url}/{{ payload.absent }}` } },
    {
      id: 'hashed',
      request: {
        url: `${url}/refused`,
        json: { id: '{{ postback.id | md5 }}', at: '{{ event.received_at | unix_ms }}' },
      },
    },
    { id: 'sampled', sample: { percent: 50 }, request: { url: `${url}/{{ postback.id }}`, body: 'original' } },
    { id: 'first', once: ['payload.user'], request: { url } },
    { id: 'capped', limits: [{ count: 4, period: 'ever' }], request: { url } },
  ])
  const replayed = await fanpost.api('POST', '/postbacks/replay', { watcher: 'tracker', mode: 'rebuilt' })
  expect(replayed.body.count).toBeGreaterThan(0)
  await expect.poll(() => fanpost.count('fanpost.postbacks where replay_of is not null')).toBe(replayed.body.count)

  const midway = (await fanpost.story(ids[3])).received_at
  for (const baseline of ['current', 'history']) {
    for (const [from, events] of [
      [undefined, 6],
      [midway, 3],
    ]) {
      const { totals, items } = await backtest(fanpost, { settings: { watchers: [tracker] }, baseline, from })
      expect(items).toEqual([])
      expect(totals).toMatchObject({ events, affected: 0 })
      const after = Object.fromEntries(totals.rules.map((row) => [row.rule, row.after]))
      expect(after).toMatchObject(from ? { first: 0, capped: 1 } : { first: 3, capped: 4 })
    }
  }
  expect((await backtest(fanpost, { settings: {}, to: midway })).totals.events).toBe(3)
})

test('a changed limit or `once` shows its effect, also when the limit was partly used before the period', async () => {
  const limit = (count: number) => ({ limits: [{ count, period: 'ever' }] })
  const { fanpost, ids, withRule } = await withHistory((url) => [sale(url, limit(2))])
  for (const baseline of ['current', 'history']) {
    const differences = async (changes: object, from?: string) => {
      const { items, limits } = await backtest(fanpost, { settings: withRule(changes), baseline, from })
      expect(limits).toBe('simulated')
      return items.map(({ event, kind, after }) => [ids.indexOf(event), kind, after.reason])
    }
    expect(await differences(limit(3))).toEqual([[3, 'gained', 'matched']])
    expect(await differences(limit(3), (await fanpost.story(ids[2])).received_at)).toEqual([[3, 'gained', 'matched']])
    expect(await differences(limit(1))).toEqual([[2, 'lost', 'limit_reached']])
    expect(await differences({ once: ['payload.status'] })).toEqual([[2, 'lost', 'once']])
    expect(await differences({ when: undefined })).toEqual([
      [1, 'gained', 'matched'],
      [2, 'lost', 'limit_reached'],
    ])
  }
})

test('every loss has a reason, a new error is reported, and only history sees edits made since', async () => {
  const { fanpost, tracker, withRule } = await withHistory((url) => [sale(url)])
  const reason = async (request: object) => {
    const { items } = await backtest(fanpost, request)
    return items.find(({ kind }) => kind === 'lost').after.reason
  }
  const edited = (changes: object) => ({ settings: { watchers: [{ ...tracker, ...changes }] } })
  const earlier = { ...tracker.rules[0], id: 'earlier' }
  expect(await reason({ settings: settingsWith([]), prune: true })).toBe('no_watcher')
  expect(await reason(edited({ enabled: false }))).toBe('watcher_disabled')
  expect(await reason(edited({ select: { 'payload.user': 'nobody' } }))).toBe('not_selected')
  expect(await reason(edited({ when: { not: APPROVED } }))).toBe('condition_failed')
  expect(await reason(edited({ match: 'first', rules: [earlier, ...tracker.rules] }))).toBe('earlier_rule')
  expect(await reason({ settings: withRule({ enabled: false }) })).toBe('no_rule')

  const broken = withRule({ when: undefined, request: { url: 'https://a.example/{{ payload.absent }}' } })
  expect((await backtest(fanpost, { settings: broken })).totals.rules).toMatchObject([{ lost: 4, failing: 2 }])

  const { next } = (await fanpost.api('POST', '/backtest', { settings: {}, limit: 1 })).body
  await fanpost.apply(settingsWith(broken.watchers))
  expect((await fanpost.api('POST', '/backtest', { settings: {}, cursor: next })).code).toBe(409)
  expect((await backtest(fanpost, { settings: {} })).totals.affected).toBe(0)
  expect((await backtest(fanpost, { settings: {}, baseline: 'history' })).totals.affected).toBe(6)
})

test('bad requests name their cause, a read-only token is refused, and unrouted events are counted apart', async () => {
  const fanpost = await install(clickhouse(), { settings: settingsWith([]), queues: [] })
  for (const [request, code, cause] of [
    [{}, 400, 'either `settings` or `file`'],
    [{ settings: {}, since: 'yesterday' }, 400, 'since: must be a duration'],
    [{ settings: {}, from: '2999-01-01T00:00:00Z' }, 400, 'must start in the past'],
    [{ settings: {}, cursor: 'nonsense' }, 400, 'cursor'],
    [{ settings: { macros: [{ id: 'm' }] } }, 422, 'macros[0].field'],
    [{ file: 'watchers: [' }, 422, 'line 1'],
  ]) {
    const reply = await fanpost.api('POST', '/backtest', request)
    expect([reply.code, reply.body.detail]).toEqual([code, expect.stringContaining(cause)])
  }
  const { token } = (await fanpost.api('POST', '/tokens', { name: 'viewer', access: 'read' })).body
  for (const path of ['/backtest', '/macros/preview']) {
    const headers = { authorization: `Bearer ${token}` }
    expect((await fetch(`${fanpost.adminUrl}/api/v1${path}`, { method: 'POST', headers })).status).toBe(403)
  }

  await fanpost.send(SALES[0])
  const file = readFileSync(new URL('../../../examples/affiliates.yaml', import.meta.url), 'utf8')
  expect((await backtest(fanpost, { file })).totals).toMatchObject({ events: 1, skipped: 0 })
  expect((await backtest(fanpost, { file, baseline: 'history' })).totals).toMatchObject({ events: 0, skipped: 1 })
})

test('large events shorten a page, and none is missed', async () => {
  const fanpost = await install(clickhouse(), { settings: settingsWith([]), queues: [] })
  for (let n = 0; n < 6; n++) await fanpost.send({ click_id: n, note: 'x'.repeat(900_000) })
  const { body } = await fanpost.api('POST', '/backtest', { settings: {} })
  expect([body.totals.events, body.progress < 1]).toEqual([4, true])
  expect((await backtest(fanpost, { settings: {}, limit: 1000 })).totals.events).toBe(6)
})

test('the command prints a table or JSON, and points at a mistake in the file', async () => {
  const { fanpost, ids, withRule } = await withHistory((url) => [sale(url)])
  const env = { FANPOST_URL: fanpost.adminUrl, FANPOST_ADMIN_TOKEN: TOKEN }
  const run = (settings: object, ...args: string[]) =>
    runFanpost(['backtest', saveFile(JSON.stringify(settings, null, 2)), ...args], env)

  const table = await run(withRule({ when: undefined }), '--since', '1h')
  expect([table.code, table.stderr]).toEqual([0, ''])
  expect(table.stdout).toMatch(/tracker +sale +4 +6 +2 +0 +0/)
  expect(table.stdout).toContain(`${ids[1]}  tracker/sale: gains a postback`)
  expect(table.stdout).toContain('2 of 6 events would be treated differently.')

  const json = await run(settingsWith([]), '--prune', '--json', '--from', '2020-01-01', '--baseline', 'history')
  expect(JSON.parse(json.stdout)).toMatchObject({ complete: true, totals: { rules: [{ lost: 4 }] } })

  const mistake = await run({ macros: [{ id: 'm', field: '{x}' }] })
  expect([mistake.code, mistake.stderr]).toEqual([2, expect.stringContaining(':5: macros[0].field')])
  expect((await run({}, '--since', 'soon')).code).toBe(2)
})

test('a change of terms is a difference, and is shown', async () => {
  const { fanpost, withRule } = await withHistory((url) => [sale(url, { key: ['payload.user'] })])
  const { totals, items } = await backtest(fanpost, { settings: withRule({ key: ['payload.click_id'] }) })
  expect(totals.rules).toMatchObject([{ changed: 4 }])
  expect(items[0]).toMatchObject({ before: { terms: { key: ['u0'] } }, after: { terms: { key: ['c0'] } } })
  expect((await backtest(fanpost, { settings: withRule({}), baseline: 'history' })).totals.affected).toBe(0)
})
