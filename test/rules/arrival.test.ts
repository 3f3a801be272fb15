import fc from 'fast-check'
import { Agent } from 'undici'
import { expect, onTestFinished, test } from 'vitest'
import { send } from '../../src/delivery/channels/http/send.ts'
import { startRecipient } from '../support/recipient.ts'
import { sent } from './fixtures.ts'

const X = '{{ payload.x }}'
const SECRET = '{{ secrets.token }}'
const RUNS = { seed: 20260301, numRuns: 150 }

const awkward = fc.constantFrom(...' \t\r\n\0"\'\\%+&=#?/.é\u0085\u00a0\u2028\ufeff', '%20', SECRET)
const character = fc.oneof(awkward, fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }))
const anyText = fc.string({ unit: character, minLength: 1 })

/** Sends `x` as a value and as a secret, and gives what the recipient got. */
async function startCourier() {
  const recipient = await startRecipient()
  const agent = new Agent()
  onTestFinished(() => agent.destroy())
  return async ({ path = '/', ...request }, x) => {
    const filled = sent({ ...request, url: recipient.url + path }, { x }, { secrets: { token: x } })
    expect(await send(agent, filled, 10_000)).toMatchObject({ kind: 'reply', status: 200 })
    return recipient.received.at(-1)
  }
}

test('any text arrives as the same text in a path, a query, a form and JSON', async () => {
  const deliver = await startCourier()
  const path = `/a/-${X}/b?own=a%2Bb&v=${X}&s=${SECRET}`
  const property = fc.asyncProperty(anyText, async (x) => {
    const { url, body } = await deliver({ path, form: { v: X, s: SECRET } }, x)
    const [pathname, query] = url.split('?')
    const pairs = (text) => text.split('&').map((pair) => pair.replaceAll('+', ' ').split('=').map(decodeURIComponent))
    expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', `-${x}`, 'b'])
    expect(pairs(query).flat()).toEqual(['own', 'a+b', 'v', x, 's', x])
    expect(pairs(body).flat()).toEqual(['v', x, 's', x])

    const json = await deliver({ json: [X, `<${X}>`, SECRET] }, x)
    expect(JSON.parse(json.body)).toEqual([x, `<${x}>`, x])
  })
  await fc.assert(property, { ...RUNS, examples: [['a+b@example.com'], ['x&y=1#z'], ['O"Neil\nJr'], [SECRET]] })
})

test('any text that a header can hold arrives as the same text, in UTF-8', async () => {
  const deliver = await startCourier()
  const fitsHeader = (x) => /^(?![ \t])[\t -~\u0080-\uffff]+(?<![ \t])$/.test(x)
  const property = fc.asyncProperty(anyText.filter(fitsHeader), async (x) => {
    const { headers } = await deliver({ headers: { v: X, s: SECRET } }, x)
    expect([headers.v, headers.s].map((value) => Buffer.from(value, 'latin1').toString())).toEqual([x, x])
  })
  await fc.assert(property, { ...RUNS, examples: [['Zoë "Ж" 🙂'], ['\u00a0a\u3000']] })
})

test('in a header, control characters become a space and the ends lose their spaces; no second header appears', async () => {
  const deliver = await startCourier()
  const { headers } = await deliver({ headers: { v: X, s: SECRET } }, ' O"Neil\r\nx-admin: 1\0\n')
  expect(headers).toMatchObject({ v: 'O"Neil x-admin: 1', s: 'O"Neil x-admin: 1' })
  expect(headers).not.toHaveProperty('x-admin')
})

test('half a surrogate pair arrives whole in JSON, and as U+FFFD where UTF-8 has no bytes for it', async () => {
  const deliver = await startCourier()
  const { url, headers, body } = await deliver({ path: `/?v=${X}`, headers: { v: X }, json: X }, '\ud83d')
  expect([JSON.parse(body), url, Buffer.from(headers.v, 'latin1').toString()]).toEqual([
    '\ud83d',
    '/?v=%EF%BF%BD',
    '\ufffd',
  ])
})
