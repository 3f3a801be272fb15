import { expect, test } from 'vitest'
import { install, useClickHouse } from '../support/installation.ts'
import { RELEASES } from './releases.ts'
import { findRemovals, readSurface } from './surface.ts'

const clickhouse = useClickHouse()

test('nothing that a release offered is gone, and no released migration has changed', async () => {
  const { adminUrl } = await install(clickhouse(), { queues: [] })
  const surface = Object.entries(await readSurface(adminUrl))
  expect(RELEASES).not.toHaveLength(0)
  for (const { version, read } of RELEASES) {
    for (const [file, text] of surface)
      expect.soft(findRemovals(file, read(file), text), `${file} of ${version}`).toEqual([])
  }
})

test.for([
  ['openapi.json', '/postbacks/replay"', '/postbacks/resend"', '/postbacks/replay'],
  ['openapi.json', '"next_attempt_at": {', '"due_at": {', '.next_attempt_at'],
  ['openapi.json', '"name": "cursor"', '"name": "after"', 'query:cursor'],
  ['settings.schema.json', '"uncertain": {', '"unsure": {', '.delivery.uncertain'],
  ['settings.schema.json', '"starts_with"', '"begins_with"', '.op/enum = starts_with'],
  ['settings.schema.json', '"default": "24h"', '"default": "12h"', '.dedupe.window/default = 24h'],
  ['help.txt', '--prune', '--trim', 'apply --prune'],
  ['variables.txt', 'FANPOST_HOST', 'FANPOST_BIND', 'FANPOST_HOST'],
  ['metrics.txt', 'fanpost_events_total', 'fanpost_arrivals_total', 'fanpost_events_total'],
])('a removal from %s is noticed: %s', ([file, old, renamed, reported]) => {
  const released = RELEASES[0].read(file)
  expect(findRemovals(file, released, released.replace(old, renamed)).join('\n')).toContain(reported)
})
