import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { recordRun } from '../../src/stores/upkeep-runs.ts'
import { createApplication } from '../support/application.ts'
import { useClickHouse } from '../support/installation.ts'
import { eventually } from '../support/wait.ts'
import { installTroubled, scrape } from '../upkeep/troubled.ts'

const DEPLOY = join(import.meta.dirname, '../../deploy')
const clickhouse = useClickHouse()
const rules: { alert: string; expr: string }[] = parse(readFileSync(join(DEPLOY, 'alerts.yaml'), 'utf8')).groups[0]
  .rules

function expectPromtoolToPass(args: string[], input?: string) {
  const { error, status, stdout, stderr } = spawnSync('promtool', args, { cwd: DEPLOY, input, encoding: 'utf8' })
  if (error) throw new Error("Install promtool: it is in Prometheus's releases and in Debian's prometheus package.")
  expect(status, stdout + stderr).toBe(0)
}

test('the alert rules are valid, and each fires in their unit tests', () => {
  expectPromtoolToPass(['check', 'rules', 'alerts.yaml'])
  expectPromtoolToPass(['test', 'rules', 'alerts.test.yaml'])
  const { tests } = parse(readFileSync(join(DEPLOY, 'alerts.test.yaml'), 'utf8'))
  const firing = tests.flatMap((each) => each.alert_rule_test).filter((check) => check.exp_alerts)
  expect(new Set(firing.map((check) => check.alertname))).toEqual(new Set(rules.map((rule) => rule.alert)))
})

test('a real scrape passes promtool, and has a series for every selector in the alerts', async () => {
  const shop = await createApplication()
  await shop.sql`select pg_create_logical_replication_slot('alerts', 'pgoutput')`
  const app = await installTroubled(clickhouse())
  await recordRun(app.sql, 'cleanup', { rearchived: 1 }, true)
  const source = {
    id: 'cdc',
    platform: 'cdc',
    brand: 'acme',
    ...shop.source({ cdc: { database: 'app', publication: 'absent', slot: 'alerts' } }),
  }
  const late = {
    id: 'late',
    brands: 'all',
    rules: [{ id: 'all', expires: { from: 'payload.until' }, request: { url: 'http://127.0.0.1:1' } }],
  }
  await app.api('POST', '/settings/apply', {
    settings: { platforms: [{ id: 'cdc' }], sources: [source], watchers: [late] },
  })
  await app.send({ click_id: 'late', until: '2001-01-01T00:00:00Z' })
  await eventually(async () => expect((await scrape(app.adminUrl)).text).toContain('watcher="late",status="expired"'))
  await eventually(async () => expect((await scrape(app.adminUrl)).text).toContain('fanpost_cdc_slot_lag_bytes{'))
  const { text, values } = await scrape(app.adminUrl)
  expectPromtoolToPass(['check', 'metrics'], text)

  const selectors = rules.flatMap(({ expr }) => [...expr.matchAll(/(fanpost_\w+)(?:\{(.*?)\})?/g)])
  expect(selectors.length).toBeGreaterThanOrEqual(rules.length)
  for (const [selector, name, matcher = ''] of selectors) {
    const series = Object.keys(values).filter((each) => each.split('{')[0] === name)
    expect(series, selector).toContainEqual(expect.stringContaining(matcher.replace('!=', '=')))
  }
})
