import { expect, test } from 'vitest'
import { installFailing } from '../../support/failing.ts'
import { useClickHouse } from '../../support/installation.ts'
import { runFanpost } from '../../support/processes.ts'

const clickhouse = useClickHouse()

async function installWithFailures(count: number) {
  const fanpost = await installFailing(clickhouse())
  await fanpost.sendMany(count)
  await fanpost.settled()
  const run = (line: string) => runFanpost(line.split(' '), { ...fanpost.env, FANPOST_URL: fanpost.adminUrl })
  return { ...fanpost, run }
}

test('a parameter that would be ignored or misread is refused, and nothing is done', async () => {
  const fanpost = await installWithFailures(1)
  const refusal = (detail: string) => ({ code: 400, body: { detail: expect.stringContaining(detail) } })
  const tracker = { watcher: 'tracker' }
  expect(await fanpost.api('POST', '/postbacks/replay?dry_run=true', tracker)).toMatchObject(refusal('dry_run'))
  expect(await fanpost.api('DELETE', '/watchers/ledger?dry_run=true')).toMatchObject(refusal('dry_run'))
  const impossible = { ...tracker, to: '2099-02-31T00:00:00Z' }
  expect(await fanpost.api('POST', '/postbacks/replay', impossible)).toMatchObject(refusal('its month'))
  expect(await fanpost.count('fanpost.operations')).toBe(0)

  expect(await fanpost.api('GET', '/postbacks?wacher=ledger')).toMatchObject(refusal('did you mean watcher?'))
  expect(await fanpost.api('GET', '/postbacks?status=failed&status=pending')).toMatchObject(refusal('only once'))
  for (const path of ['/postbacks?_=1&from=2024-02-29T23:00:00-05:00', '/failures?watcher=*', '/watchers/ledger']) {
    expect((await fanpost.api('GET', path)).code, path).toBe(200)
  }
})

test('the commands tell a mistake from nothing to do', async () => {
  const { run } = await installWithFailures(1)
  expect(await run('cancel --watcher trakcer')).toMatchObject({ code: 1, stderr: 'there is no Watcher "trakcer"\n' })
  expect(await run('cancel --watcher tracker --from 2020-01-01')).toMatchObject({ code: 0 })
  const wrong = ['trace c0 --limit 999', 'trace ', 'audit --since x', 'replay --watcher tracker --idempotency-key €']
  expect((await Promise.all(wrong.map(run))).map(({ code }) => code)).toEqual([2, 2, 2, 2])
}, 90_000)

test('a dry run warns of postbacks that may have arrived', async () => {
  const fanpost = await installWithFailures(3)
  const [unanswered] = await fanpost.list('status=failed')
  await fanpost.archived()
  await fanpost.sql`
    update fanpost.postbacks set reason = 'uncertain', version = version + 1, archived_at = null where id = ${unanswered.id}`
  const body = { watcher: 'tracker', mode: 'rebuilt', dry_run: true }
  expect(await fanpost.replay(body)).toMatchObject({ count: 3, may_have_arrived: 1 })
  expect((await fanpost.run('replay --watcher tracker --dry-run')).stdout).toContain('1 of them got no answer')
})

test('the activity log does not claim work that is still to be done', async () => {
  const fanpost = await installWithFailures(101)
  await fanpost.replay({ watcher: 'tracker', mode: 'rebuilt' })
  const [{ summary }] = (await fanpost.api('GET', '/activity?area=Postbacks')).body.items
  expect(summary).toMatch(/^began to replay up to 101 postbacks/)
})
