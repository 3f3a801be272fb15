import * as v from 'valibot'
import { expect, test } from 'vitest'
import { eventPageSchema, storySchema } from '../../../src/history/story-schema.ts'
import { useConsole } from '../../support/browser.ts'
import { install, settingsWith, useClickHouse, watcherFor } from '../../support/installation.ts'
import { runFanpost } from '../../support/processes.ts'
import { startRecipient } from '../../support/recipient.ts'

const clickhouse = useClickHouse()
const openConsole = useConsole()

test("a read-only token gets the story's outline and none of its text, in the API, trace and the console", async () => {
  const recipient = await startRecipient((_request, response) => void response.writeHead(400).end('private_reply'))
  const picky = watcherFor(recipient.url, 'picky', { when: { field: 'payload.email', op: 'eq', value: 'x' } })
  const settings = settingsWith([watcherFor(recipient.url), picky], { required: ['payload.click_id'] })
  const fanpost = await install(clickhouse(), { settings })
  const { id } = (await fanpost.post('{"click_id":"private_click","email":"private_email"}', { 'x-a': 'private_a' }))
    .body
  const rejected = (await fanpost.send({ click_id: '{private_placeholder}' })).body
  expect(rejected.message).toContain('private')
  const whole = await fanpost.finishedStory(id)
  expect(v.parse(storySchema, whole)).toEqual(whole)

  const { token } = (await fanpost.api('POST', '/tokens', { name: 'viewer', access: 'read' })).body
  const call = (path: string, method = 'GET') =>
    fetch(`${fanpost.adminUrl}/api/v1${path}`, { method, headers: { authorization: `Bearer ${token}` } })
  const replies = await Promise.all(
    [`/events/${id}`, `/events/${rejected.id}`, '/events'].map(async (path) => (await call(path)).json()),
  )
  expect(JSON.stringify(replies)).not.toContain('private')
  expect(v.parse(storySchema, replies[0])).toMatchObject({ postbacks: [{ attempts: [{ status_code: 400 }] }] })
  expect(v.parse(eventPageSchema, replies[2]).items).toHaveLength(2)
  expect((await call('/sources/shop-acme/keys', 'POST')).status).toBe(403)

  const { stdout } = await runFanpost(['trace', id], { FANPOST_URL: fanpost.adminUrl, FANPOST_ADMIN_TOKEN: token })
  expect(stdout).toMatch(/hidden from a read-only token.*picky {2}unmatched.*status 400\n/s)
  expect(stdout).not.toMatch(/private|null|undefined/)

  const page = await openConsole(fanpost.adminUrl, `/events/${id}`, { token })
  await page.getByText('A read-only token sees no payloads').waitFor()
  expect(await page.locator('main').innerText()).toMatch(/a condition does not hold.*status 400/s)
  await page.getByRole('link', { name: 'shop-acme' }).click()
  await page.getByText('Given in the settings').waitFor()
  expect(await page.locator('main :is(button, input):enabled:not([aria-label="Copy"])').count()).toBe(0)
})
