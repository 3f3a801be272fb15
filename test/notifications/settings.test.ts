import { expect, test } from 'vitest'
import { proposeDecisions } from '../../src/rules/decide.ts'
import { parseJson } from '../../src/rules/json.ts'
import { compileSettings } from '../../src/settings/compile.ts'
import { readDocument } from '../../src/settings/document.ts'
import { eventWith } from '../rules/fixtures.ts'
import { settingsWith } from '../support/installation.ts'

const request = { url: 'https://crm.example/' }
const smtp = { url: 'smtp://mail.example', from: 'shop@example.com' }
const email = { to: '{{ payload.to }}', subject: 'Hi', text: 'Hi' }

function compile(watcher: object, source: object = {}) {
  const problems = []
  const written = settingsWith([{ id: 'w', brands: 'all', rules: [], ...watcher }], source)
  const document = readDocument(parseJson(JSON.stringify(written)), problems)
  const settings = compileSettings({ revision: 1, appliedAt: new Date(), document, credentials: new Map() }, problems)
  return { settings, problems: problems.map(({ path, message }) => `${path.slice(2).join('.')}: ${message}`) }
}

const ruled = (rule: object, rest: object = {}) => ({ rules: [{ id: 'r', ...rule }], ...rest })

test.for<[string, object, object?]>([
  ['rules.0.version: needs `key`', ruled({ request, version: 'payload.v' })],
  ['rules.0.expires: would come before anything is sent', ruled({ request, delay: '10m', expires: '5m' })],
  ['rules.0.delay: write a duration with its unit', ruled({ request, delay: 10 })],
  ['rules.0: has request and email', ruled({ request, email }, { smtp })],
  ['rules.0.email: needs a server', ruled({ email })],
  [
    'rules.0.email.to: is not one address',
    ruled({ email: { ...email, to: 'a@example.com, B <b@example.com>' } }, { smtp }),
  ],
  [
    'rules.0.email.headers.Bcc: is a header that Fanpost sets',
    ruled({ email: { ...email, headers: { Bcc: 'x' } } }, { smtp }),
  ],
  [
    'smtp.url: must be exactly "{{ secrets.smtp }}"',
    ruled({ email }, { smtp: { ...smtp, url: 'smtp://me:hunter2@mail.example' } }),
  ],
  [
    'smtp.url: may have only these options',
    ruled({ email }, { smtp: { ...smtp, url: 'smtp://mail.example?proxy=x' } }),
  ],
  [
    'rules.0.publish.exchange: must be the name of an exchange',
    ruled({ publish: { exchange: '{{ payload.x }}', text: '' } }),
  ],
  [
    'rules.0.cancel.rule: this Watcher has no Rule "x" with a `key`',
    ruled({ cancel: { rule: 'x', key: ['payload.id'] } }),
  ],
  [
    'rules.1.rates.0: shares its id with a rate of 1 per 1s',
    { rules: [1, 2].map((count) => ({ id: `r${count}`, request, rates: [{ id: 'p', count, per: '1s' }] })) },
  ],
  [
    'smtp.url: must have requireTLS=true',
    ruled({ email }, { smtp: { ...smtp, url: 'smtp://mail.example?requireTLS=1' } }),
  ],
  [
    'in the password percent-encoded',
    {},
    { secrets: { app: 'postgres://me:hunter2/x@db/app' }, outbox: { database: 'app' } },
  ],
  ['outbox.database: must be the name of a secret', {}, { outbox: { database: 'postgres://me:hunter2@db/app' } }],
  [
    'cdc.slot: must be lower-case',
    {},
    { secrets: { app: 'postgres://db/app' }, cdc: { database: 'app', publication: 'p', slot: "x' y" } },
  ],
])('a mistake is named: %s', ([expected, watcher, source]) => {
  const { problems } = compile(watcher, source)
  expect(problems).toEqual([expect.stringContaining(expected)])
  expect(problems.join()).not.toContain('hunter2')
})

test('a Rule that cancels takes no request or terms from its preset', () => {
  const { settings, problems } = compile({
    preset: 'ntfy',
    mapping: { topic: 'orders', text: 'Hi' },
    each_rule: { delay: '1h', key: ['payload.id'] },
    rules: [{ id: 'remind' }, { id: 'stop', cancel: { rule: 'remind', key: ['payload.id'] } }],
  })
  expect(problems).toEqual([])
  expect(proposeDecisions(settings.routing, eventWith({ id: 7 }), () => 'p1')).toMatchObject([
    { postback: { terms: { key: ['7'] } } },
    { cancellation: { rule: 'remind', key: ['7'] } },
  ])
})

test('a Rule’s own rates add to its Watcher’s shared one, and keep their names when the period changes', () => {
  const namesWith = (per: string) => {
    const each_rule = { rates: [{ id: 'provider', count: 9, per: '1s' }] }
    const rates = [
      { count: 1, per },
      { count: 5, per: '1d' },
      { count: 1, per, by: ['payload.id'] },
    ]
    const { settings } = compile(ruled({ request, rates }, { each_rule }))
    return proposeDecisions(settings.routing, eventWith({ id: 7 }), () => 'p1')[0].postback.terms.rates.map(
      ({ name }) => name,
    )
  }
  for (const per of ['1s', '1h']) expect(namesWith(per)).toEqual(['w/r', 'w/r/2', 'w/r/payload.id', 'provider'])
})

test('the SMS preset does not turn a WhatsApp address into a text message', () => {
  const { settings, problems } = compile({
    ...{ preset: 'twilio', vars: { account_sid: 'AC1', from: '+15005550006' }, secrets: { auth_token: 'token' } },
    ...ruled({ mapping: { to: '{{ payload.to }}', text: 'Hi' } }),
  })
  expect(problems).toEqual([])
  const decide = (to: string) => proposeDecisions(settings.routing, eventWith({ to }), () => 'p1')[0].decision
  expect(decide('+14155550100').outcome).toBe('matched')
  expect(decide('whatsapp:+14155550100').message).toContain('this preset sends SMS')
})

test.for<[object, object, object | string]>([
  [
    { delay: { before: '1h', from: 'payload.at' } },
    { at: '2026-03-02 09:00-05:00' },
    { not_before: '2026-03-02T13:00:00.000Z' },
  ],
  [{ expires: { after: '15m', from: 'payload.at' } }, { at: 1772355600 }, { expires_at: '2026-03-01T09:15:00.000Z' }],
  [
    { expires: { from: 'payload.at' } },
    { at: '2026-03-02 09:00' },
    'payload.at gives `expires` "2026-03-02 09:00", which names no time zone',
  ],
  [{ delay: { from: 'payload.at' } }, { at: '2036-03-02T09:00Z' }, 'more than 366 days away'],
  [{ key: ['payload.id'] }, { id: '{id}' }, 'payload.id is the unreplaced placeholder {id}, and `key` needs it'],
  [
    { key: ['payload.id'], version: 'payload.v' },
    { id: 1, v: '2026-03-01T09:00:00.000001' },
    { version: '1772355600.000001' },
  ],
  [{ key: ['payload.id'], version: 'payload.v' }, { id: 1, v: 'v2' }, 'neither a number nor a time'],
  [{ request: undefined, email }, { to: ' Ada <Ada@Example.com> ' }, { address: 'ada@example.com' }],
  [{ request: undefined, email }, { to: 'a@example.com, b@example.com' }, 'is not one address'],
  [{ request: undefined, email }, { to: 'a@example.com\r\nBcc: b@example.com' }, 'is not one address'],
])('%j on %j', ([rule, payload, expected]) => {
  const { settings, problems } = compile(ruled({ request, ...rule }, { smtp }))
  expect(problems).toEqual([])
  const event = eventWith(payload, { receivedAt: new Date('2026-03-01T09:00Z') })
  const [{ decision, postback }] = proposeDecisions(settings.routing, event, () => 'p1')
  if (typeof expected === 'string') expect(decision.message).toContain(expected)
  else expect(postback?.terms).toMatchObject(expected)
})
