import { expect, test } from 'vitest'
import { install, settingsWith, useClickHouse } from '../../support/installation.ts'
import { smtpError, startMailServer } from '../../support/mail-server.ts'
import { eventually } from '../../support/wait.ts'

const clickhouse = useClickHouse()

const email = {
  to: '{{ payload.name | optional }} <{{ payload.to }}>',
  subject: 'Für {{ payload.name | default: "you" }}',
  text: 'Hello {{ payload.name | optional }}',
  html: '<p title="{{ payload.name | optional }}">Hello</p>',
}

function mailSettings(url: string, delivery: object = {}) {
  const smtp = { url: '{{ secrets.smtp }}', from: 'Shop <shop@example.com>' }
  const watcher = {
    id: 'mail',
    brands: 'all',
    secrets: { smtp: url },
    smtp,
    delivery: { retry: { first: '10ms' }, ...delivery },
    rules: [{ id: 'all', email }],
  }
  return settingsWith([watcher], { dedupe: 'off' })
}

async function installMail(url: string, delivery?: object) {
  const fanpost = await install(clickhouse(), { settings: mailSettings(url, delivery) })
  const mail = async (payload: object) =>
    (await fanpost.finishedStory((await fanpost.send(payload)).body.id)).postbacks[0]
  return { ...fanpost, mail }
}

test('an event’s text stays text, a 4xx is retried under the same Message-ID, and a 5xx fails', async () => {
  const server = await startMailServer(
    () => {
      if (server.received.length === 1) throw smtpError(451, 'try later')
    },
    {
      onRcptTo: ({ address }, _session, done) =>
        done(address.startsWith('gone') ? smtpError(550, 'no such user') : null),
    },
  )
  const fanpost = await installMail(server.url)
  const name = 'Zoë "<b>", eve@example.com\r\nBcc: eve@example.com'
  const postback = await fanpost.mail({ to: 'zoe@example.com', name })
  expect(postback.attempts).toMatchObject([
    { outcome: 'retry', status_code: 451 },
    { outcome: 'delivered', status_code: 250, provider_id: 'Q2' },
  ])
  expect(server.received.map(({ messageId }) => messageId)).toEqual(Array(2).fill(`<${postback.id}@example.com>`))
  const [, mail] = server.received
  expect(mail).toMatchObject({
    recipients: ['zoe@example.com'],
    from: { value: [{ name: 'Shop', address: 'shop@example.com' }] },
    subject: `Für ${name.replace('\r\n', ' ')}`,
    text: `Hello ${name.replace('\r', '')}`,
    html: expect.stringContaining('<p title="Zoë &#34;&#60;b&#62;&#34;, eve'),
  })
  expect(mail.headers.has('bcc')).toBe(false)

  const refused = await fanpost.mail({ to: 'gone@example.com' })
  expect(refused).toMatchObject({
    status: 'failed',
    reason: 'refused',
    attempts: [{ status_code: 550, response: '550 no such user' }],
  })
})

test('connections are reused', async () => {
  const server = await startMailServer()
  const fanpost = await installMail(server.url, { concurrency_per_worker: 2 })
  await fanpost.send(Array.from({ length: 60 }, (_, n) => ({ to: `p${n}@example.com` })))
  await server.waitFor(60)
  expect(server.connections()).toBeLessThan(10)
})

test('a wrong password pauses the Watcher, appears nowhere, and a new one heals what waits, over STARTTLS', async () => {
  const server = await startMailServer(undefined, {
    authOptional: false,
    disabledCommands: [],
    onAuth: ({ password }, _session, done) =>
      password === 'r/ght' ? done(null, { user: 'shop' }) : done(smtpError(535, `not ${password}`)),
  })
  const urlWith = (password: string) => `smtp://shop:${password}@127.0.0.1:${server.port}?tls.rejectUnauthorized=false`
  const fanpost = await installMail(urlWith('the-wrong-password'))
  const { id } = (await fanpost.send({ to: 'ada@example.com' })).body
  await eventually(async () => expect((await fanpost.story(id)).postbacks[0]?.hold?.reason).toBe('paused_by_recipient'))
  await fanpost.apply(mailSettings(urlWith('r%2Fght')))
  await fanpost.api('POST', '/watchers/mail/resume')
  const story = await fanpost.finishedStory(id)
  expect(server.received).toMatchObject([{ secure: true }])
  expect(JSON.stringify([story, fanpost.logs])).not.toContain('the-wrong-password')

  await fanpost.apply(mailSettings(urlWith('r%2Fght').split('?')[0], { retry: { attempts: 1 } }))
  expect((await fanpost.mail({ to: 'ada@example.com' })).attempts[0].message).toMatch(/certificate/)
})

test('only silence after the message has left is uncertain', async () => {
  let envelopes = 0
  const server = await startMailServer(() => new Promise(() => {}), {
    onRcptTo: (_address, _session, done) => envelopes++ > 0 && done(),
  })
  const fanpost = await installMail(server.url, { timeout: '1s', uncertain: 'fail' })
  expect(await fanpost.mail({ to: 'ada@example.com' })).toMatchObject({
    status: 'failed',
    reason: 'uncertain',
    attempts: [
      { outcome: 'retry', error: 'timeout' },
      { outcome: 'unknown', error: 'timeout' },
    ],
  })
})

test('the address guard holds for mail servers and brokers, by address and by name', async () => {
  const server = await startMailServer()
  const watchers = ['127.0.0.1', 'localhost'].flatMap((host, index) => [
    {
      id: `mail-${index}`,
      brands: 'all',
      smtp: { url: `smtp://${host}:${server.port}`, from: 'shop@example.com' },
      rules: [{ id: 'all', email }],
    },
    {
      id: `broker-${index}`,
      brands: 'all',
      amqp: { url: `amqp://${host}:${server.port}` },
      rules: [{ id: 'all', publish: { routing_key: 'q', text: '' } }],
    },
  ])
  const fanpost = await install(clickhouse(), { settings: settingsWith(watchers), env: { FANPOST_ALLOW_NETWORKS: '' } })
  const { postbacks } = await fanpost.finishedStory((await fanpost.send({ to: 'ada@example.com' })).body.id)
  expect(postbacks.map(({ reason }) => reason)).toEqual(Array(4).fill('address_blocked'))
  expect(server.connections()).toBe(0)
})

test('what is wrong with the server rather than the message fails nothing', async () => {
  const server = await startMailServer(undefined, { disabledCommands: ['STARTTLS', 'AUTH'] })
  const fanpost = await installMail(`${server.url}?requireTLS=true`, { retry: { first: '1h' } })
  const firstPostback = async (to: string, isReady: (postback) => unknown) => {
    const { id } = (await fanpost.send({ to })).body
    await eventually(async () => expect(isReady((await fanpost.story(id)).postbacks[0])).toBeTruthy())
    return (await fanpost.story(id)).postbacks[0]
  }
  expect(await firstPostback('ada@example.com', (postback) => postback?.attempts[0]?.status_code)).toMatchObject({
    status: 'pending',
    attempts: [{ response: expect.stringContaining('STARTTLS') }],
  })
  await fanpost.apply(mailSettings(server.url.replace('//', '//shop:password@')))
  const held = await firstPostback('bo@example.com', (postback) => postback?.hold?.reason === 'paused_by_recipient')
  expect(held.attempts[0].message).toContain('offers no login')
  expect(server.received).toEqual([])
})
