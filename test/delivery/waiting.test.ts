import { expect, test } from 'vitest'
import { POSTBACKS_PER_LANE_JOB } from '../../src/postbacks/job-plan.ts'
import { type Installation, install, settingsWith, useClickHouse, watcherFor } from '../support/installation.ts'
import { runFanpost } from '../support/processes.ts'
import { inTurn, startRecipient } from '../support/recipient.ts'
import { eventually } from '../support/wait.ts'

const clickhouse = useClickHouse()

function sendClicks(fanpost: Installation, count: number) {
  return Promise.all(Array.from({ length: count }, () => fanpost.send({ click_id: crypto.randomUUID() })))
}

function inLane(fanpost: Installation, watcher: string, count: number) {
  const waiting = `fanpost.postbacks join pgboss.job on job.id = job_id where name = 'delivery/${watcher}' and state = 'created'`
  return eventually(async () => expect(await fanpost.count(waiting)).toBe(count))
}

function delivered(fanpost: Installation, count: number) {
  return eventually(async () => expect(await fanpost.count(`fanpost.postbacks where status = 'delivered'`)).toBe(count))
}

test('pause, three events, resume: three sends, also after 30 days, and settings do not end a pause', async () => {
  const recipient = await startRecipient()
  const fanpost = await install(clickhouse(), { settings: settingsWith([watcherFor(recipient.url)]) })
  const cli = { ...fanpost.env, FANPOST_URL: fanpost.adminUrl }
  expect((await fanpost.api('POST', '/watchers/tracker/pause')).code).toBe(200)
  expect((await fanpost.api('POST', '/watchers/nobody/pause')).code).toBe(404)
  await sendClicks(fanpost, 3)
  await fanpost.apply(settingsWith([watcherFor(recipient.url, 'tracker', { name: 'Renamed' })]))
  await inLane(fanpost, 'tracker', 3)

  const jobs = await fanpost.sql`
    update pgboss.job
    set created_on = created_on - interval '30 days', start_after = start_after - interval '30 days', keep_until = keep_until - interval '30 days'
    where name = 'delivery/tracker' returning keep_until > now() as kept`
  expect(jobs.every((job) => job.kept)).toBe(true)
  expect(recipient.received).toEqual([])

  expect(await runFanpost(['resume', 'tracker'], cli)).toMatchObject({ code: 0, stdout: 'tracker is sending.\n' })
  await delivered(fanpost, 3)
  expect(await fanpost.count('fanpost.attempts')).toBe(3)
})

test('a dead token pauses the Watcher, even at the last attempt; a new token and resume deliver everything', async () => {
  const recipient = await startRecipient(({ headers }) => (headers.authorization === 'new' ? 200 : 401))
  const responses = JSON.parse('[{"when":{"field":"response.status","op":"eq","value":401},"then":"pause"}]')
  const rules = [{ id: 'all', request: { url: recipient.url, headers: { authorization: '{{ secrets.token }}' } } }]
  const withToken = (token: string) =>
    settingsWith([
      { id: 'api', brands: 'all', secrets: { token }, delivery: { responses, retry: { attempts: 1 } }, rules },
    ])
  const fanpost = await install(clickhouse(), { settings: withToken('old'), queues: ['fanout'] })
  await fanpost.startRoles({ queues: ['delivery'] })
  await sendClicks(fanpost, 1)
  await eventually(() => expect(fanpost.logs.join()).toContain('paused until it is resumed'))
  await sendClicks(fanpost, 4)
  await inLane(fanpost, 'api', 5)

  await fanpost.apply(withToken('new'))
  await fanpost.api('POST', '/watchers/api/resume')
  await delivered(fanpost, 5)
  expect(recipient.received.map(({ headers }) => headers.authorization)).toEqual(['old', ...Array(5).fill('new')])
})

test('Retry-After makes that recipient as a whole wait, without attempts or churn, and no other', async () => {
  const throttled = await startRecipient((_, response) => {
    response.setHeader('retry-after', '600')
    return throttled.received.length === 1 ? 429 : 200
  })
  const healthy = await startRecipient()
  const watchers = [
    watcherFor(throttled.url, 'throttled', { delivery: { retry: { first: '1ms' } } }),
    watcherFor(healthy.url, 'healthy'),
  ]
  const fanpost = await install(clickhouse(), { settings: settingsWith(watchers) })
  await fanpost.startRoles({ queues: ['delivery'] })
  await sendClicks(fanpost, 1)
  await eventually(async () =>
    expect(await fanpost.count(`fanpost.watcher_states where held_until > now() + '9 minutes'`)).toBe(1),
  )

  await sendClicks(fanpost, 20)
  await healthy.waitFor(21)
  await inLane(fanpost, 'throttled', 21)
  await eventually(async () => expect(await fanpost.count(`fanpost.postbacks where archived_at is not null`)).toBe(21))
  expect(throttled.received).toHaveLength(1)
  expect(await fanpost.count(`fanpost.postbacks where version > 6`)).toBe(0)

  await fanpost.sql`update fanpost.watcher_states set held_until = now()`
  await delivered(fanpost, 42)
  expect(throttled.received).toHaveLength(22)
})

test('a rate holds across three workers, and waiting for it uses no attempt', async () => {
  const recipient = await startRecipient()
  const delivery = { rate: { count: 10, per: '500ms' }, retry: { attempts: 1 } }
  const fanpost = await install(clickhouse(), {
    settings: settingsWith([watcherFor(recipient.url, 'tracker', { delivery })]),
  })
  await Promise.all([1, 2].map(() => fanpost.startRoles({ queues: ['fanout', 'delivery'] })))
  for (let round = 0; round < 10; round++) await sendClicks(fanpost, 4)
  await delivered(fanpost, 40)

  const starts = (await fanpost.sql`select started_at from fanpost.attempts order by 1`).map((row) =>
    row.started_at.getTime(),
  )
  expect(starts).toHaveLength(40)
  for (let n = 10; n < starts.length; n++) expect(starts[n] - starts[n - 10]).toBeGreaterThanOrEqual(500)
})

test('an open breaker sends only probes, and the first answer lets everything through', async () => {
  let status = 503
  const recipient = await startRecipient(() => status)
  const delivery = {
    concurrency_per_worker: 1,
    retry: { attempts: 1000, first: '1ms', max: '1ms' },
    breaker: { failures: 3, first: '1h', max: '1h' },
  }
  const fanpost = await install(clickhouse(), {
    settings: settingsWith([watcherFor(recipient.url, 'tracker', { delivery })]),
  })
  await sendClicks(fanpost, 10)
  await eventually(() => expect(fanpost.logs.join()).toContain('breaker opened'))
  await inLane(fanpost, 'tracker', 10)
  const before = recipient.received.length
  const probe = () => fanpost.sql`update fanpost.watcher_states set next_probe_at = now()`

  await probe()
  await eventually(async () =>
    expect(await fanpost.count(`fanpost.watcher_states where next_probe_at > now() + '50 minutes'`)).toBe(1),
  )
  await inLane(fanpost, 'tracker', 10)
  expect(recipient.received).toHaveLength(before + 1)

  status = 200
  await probe()
  await delivered(fanpost, 10)
  expect(await fanpost.count('fanpost.watcher_states where breaker_opened_at is null and failures = 0')).toBe(1)
})

test('a hanging recipient takes only its own slots, whatever its backlog', async () => {
  const hanging = await startRecipient(() => undefined)
  const healthy = await startRecipient()
  const watchers = [
    watcherFor(hanging.url, 'hanging', { delivery: { timeout: '5m', concurrency_per_worker: 5 } }),
    watcherFor(healthy.url, 'healthy'),
  ]
  const fanpost = await install(clickhouse(), { settings: settingsWith(watchers) })
  await sendClicks(fanpost, 300)
  await healthy.waitFor(300)
  expect(hanging.received).toHaveLength(5)
  hanging.close()
})

test('two recipients of one event each keep their own count and schedule', async () => {
  const [quick, slow] = await Promise.all([startRecipient(inTurn(500, 500, 500, 200)), startRecipient(() => 500)])
  const watchers = [
    watcherFor(quick.url, 'quick', { delivery: { retry: { first: '10ms' } } }),
    watcherFor(slow.url, 'slow', { delivery: { retry: { first: '30d', max: '30d' } } }),
  ]
  const fanpost = await install(clickhouse(), { settings: settingsWith(watchers) })
  const [reply] = await sendClicks(fanpost, 1)
  await delivered(fanpost, 1)
  await inLane(fanpost, 'slow', 1)

  const { postbacks } = await fanpost.story(reply?.body.id)
  expect(postbacks.map((postback: { attempts: [] }) => postback.attempts.length)).toEqual([4, 1])
  expect(
    await fanpost.count(`pgboss.job where start_after > now() + '23 days' and keep_until > start_after + '1 year'`),
  ).toBe(1)
})

test('under `uncertain: fail`, neither a time-out nor a lost lease repeats the request', async () => {
  const recipient = await startRecipient(() => undefined)
  const watchers = [
    ['timed-out', '200ms'],
    ['lost', '5m'],
  ].map(([id, timeout]) =>
    watcherFor(recipient.url, id, { delivery: { uncertain: 'fail', timeout, retry: { first: '1ms' } } }),
  )
  const fanpost = await install(clickhouse(), { settings: settingsWith(watchers) })
  const [reply] = await sendClicks(fanpost, 1)
  await recipient.waitFor(2)
  await fanpost.sql`update fanpost.postbacks set lease_until = now() where watcher = 'lost'`
  await fanpost.sql`update pgboss.job set state = 'retry' where name = 'delivery'`

  const { postbacks } = await fanpost.finishedStory(reply?.body.id)
  expect(postbacks).toMatchObject(
    Array(2).fill({ status: 'failed', reason: 'uncertain', attempts: [{ outcome: 'unknown' }] }),
  )
  expect(recipient.received).toHaveLength(2)
  recipient.close()
})

test("a rate's backlog waits in the lane, where status sees it, and deleting the Watcher cancels even a distant retry", async () => {
  const recipient = await startRecipient(() => 503)
  const delivery = { rate: { count: 1, per: '3s' }, retry: { first: '1h' } }
  const fanpost = await install(clickhouse(), {
    settings: settingsWith([watcherFor(recipient.url, 'slow', { delivery })]),
  })
  await fanpost.send(Array.from({ length: 600 }, (_, n) => ({ click_id: `c${n}` })))
  const inLaneJobs = `fanpost.postbacks join pgboss.job on job.id = job_id where name = 'delivery/slow' and state = 'created'`
  // The worker takes a lane's jobs whole, so at any moment it may hold one.
  await eventually(async () =>
    expect(await fanpost.count(inLaneJobs)).toBeGreaterThan(600 - POSTBACKS_PER_LANE_JOB - 4),
  )
  await eventually(async () =>
    expect(await fanpost.count(`fanpost.postbacks where due_at > now() + '30 minutes'`)).toBeGreaterThan(0),
  )

  await fanpost.apply(settingsWith([]))
  await eventually(async () => expect(await fanpost.count(`fanpost.postbacks where status = 'cancelled'`)).toBe(600))
})
