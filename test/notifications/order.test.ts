import fc from 'fast-check'
import { expect, test } from 'vitest'
import { endingByKey, type KeyState, noteCancellation, notePostback } from '../../src/postbacks/key-state.ts'
import { install, settingsWith, useClickHouse } from '../support/installation.ts'
import { startRecipient } from '../support/recipient.ts'

const clickhouse = useClickHouse()

test('state version 2 arrives, then version 1: both are stored, and version 1 is not sent, even after cleanup', async () => {
  const recipient = await startRecipient()
  const request = { url: `${recipient.url}/?v={{ payload.version }}` }
  const rules = [{ id: 'state', key: ['payload.order'], version: 'payload.version', request }]
  const fanpost = await install(clickhouse(), {
    settings: settingsWith([{ id: 'crm', brands: 'all', rules }], { dedupe: 'off' }),
  })
  const send = async (order, version) =>
    (await fanpost.finishedStory((await fanpost.send({ order, version })).body.id)).postbacks[0]

  expect(await send(1, 2)).toMatchObject({ status: 'delivered', terms: { key: ['1'], version: '2' } })
  await fanpost.archived()
  await fanpost.api('POST', '/cleanup')
  expect(await send('1', 1)).toMatchObject({ status: 'superseded', reason: 'newer_version', attempts: [] })
  await send(1, '10')
  await send(2, 1)
  expect(recipient.received.map(({ url }) => url)).toEqual(['/?v=2', '/?v=10', '/?v=1'])
})

test('what a key lets through does not depend on the order in which events are routed', () => {
  const step = fc.record({ cancels: fc.boolean(), version: fc.integer({ min: 1, max: 4 }), turn: fc.nat() })
  const property = fc.property(fc.array(step, { minLength: 1, maxLength: 8 }), (steps) => {
    const events = steps.map((each, index) => ({ ...each, id: `e${index}` }))
    const postbackOf = ({ id, version }) => ({
      id,
      event_id: id,
      rule: 'r',
      terms: { version: String(version), replace: true as const },
    })
    const state: KeyState = { rules: [] }
    for (const event of events.toSorted((a, b) => a.turn - b.turn)) {
      if (event.cancels) noteCancellation(state, { watcher: 'w', rule: 'r', key: [], at: event.id, before: event.id })
      else notePostback(state, postbackOf(event))
    }

    const sending = events.filter(({ cancels }) => !cancels)
    const best = sending.toSorted((a, b) => a.version - b.version).at(-1)
    const isCancelled = events.some(({ cancels, id }) => cancels && best && id > best.id)
    expect(sending.filter((event) => !endingByKey(state, postbackOf(event)))).toEqual(
      best && !isCancelled ? [best] : [],
    )
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
