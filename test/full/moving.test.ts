import { readFileSync, renameSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import postgres from 'postgres'
import { expect, test } from 'vitest'
import { temporaryFolder } from '../support/folders.ts'
import { createStores, install, settingsWith, TOKEN, useClickHouse, watcherFor } from '../support/installation.ts'
import { runFanpost, startRole } from '../support/processes.ts'
import { startRecipient } from '../support/recipient.ts'
import { eventually } from '../support/wait.ts'

const clickhouse = useClickHouse()

test('embedded stores move to a new data folder, and on to servers, with their history and waiting work', {
  timeout: 180_000,
}, async () => {
  const folder = await temporaryFolder()
  const [data, first, second] = ['data', 'first', 'second'].map((name) => join(folder, name))
  const recipient = await startRecipient()
  const ports = { FANPOST_PORT: '0', FANPOST_ADMIN_PORT: '0', FANPOST_ALLOW_NETWORKS: '127.0.0.1/32' }
  const embedded = { ...ports, FANPOST_DATA_DIR: data, FANPOST_ADMIN_TOKEN: TOKEN, FANPOST_RETENTION: '0s' }

  const old = await startRole(['start'], embedded)
  await old.apply(settingsWith([watcherFor('{{ secrets.url }}', 'tracker', { secrets: { url: recipient.url } })]))
  const send = async (click: string) =>
    (await old.post(`{"click_id":"${click}", "n":9007199254740993,"text":"a\u2028b\\u0000"}`)).body.id
  const sent = await send('sent')
  await old.finishedStory(sent)
  await eventually(async () => expect((await old.api('GET', '/status')).body.archive.waiting_rows).toBe(0))
  await old.api('POST', '/cleanup')
  const story = (await old.api('GET', `/events/${sent}`)).text
  await old.api('POST', '/watchers/tracker/pause')
  const waiting = await send('waiting')
  expect((await runFanpost(['dump', first], { ...embedded, TMPDIR: folder })).stderr).toContain(
    'is in use by another Fanpost',
  )
  await old.end('SIGTERM')
  expect(await runFanpost(['dump', first], embedded)).toMatchObject({ code: 0, stderr: '' })

  // A data folder of the first release has this version, so a PGlite that makes another cannot open it.
  expect(readFileSync(join(data, 'postgres/PG_VERSION'), 'utf8').trim()).toBe('19')
  writeFileSync(join(data, 'postgres/PG_VERSION'), '17\n')
  expect(await runFanpost(['start'], embedded)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('was written by PostgreSQL 17'),
  })
  for (const store of ['postgres', 'clickhouse']) renameSync(join(data, store), join(folder, store))
  expect((await runFanpost(['restore', first], embedded)).stderr).toContain('add --embedded')
  expect(await runFanpost(['restore', first, '--embedded'], embedded)).toMatchObject({ code: 0, stderr: '' })
  expect(await runFanpost(['dump', second], embedded)).toMatchObject({ code: 0 })

  const stores = await createStores(clickhouse())
  stores.env.FANPOST_SECRET_KEY = readFileSync(join(data, 'secret-key'), 'utf8').trim()
  truncateSync(join(first, 'queue.events.jsonl'), 40)
  expect((await runFanpost(['restore', first], stores.env)).stderr).toContain(
    'queue.events.jsonl has been cut or changed',
  )
  const other = await install(clickhouse(), { queues: [] })
  const mixed = { ...stores.env, FANPOST_CLICKHOUSE_URL: other.env.FANPOST_CLICKHOUSE_URL }
  expect((await runFanpost(['restore', second], mixed)).stderr).toContain("holds another installation's history")

  // It breaks off with history and settings in place, and the waiting work missing.
  const queue = postgres(stores.env.FANPOST_QUEUE_DATABASE_URL, { max: 1 })
  await queue.unsafe(`
    create function refuse() returns event_trigger language plpgsql as $$
    begin if to_regclass('fanpost.events') is not null then raise 'the disk is full'; end if; end $$;
    create event trigger refuse on ddl_command_end execute function refuse()`)
  expect((await runFanpost(['restore', second], stores.env)).stderr).toContain('the disk is full')
  await queue`drop event trigger refuse`.finally(() => queue.end())
  for (const command of ['start', 'intake']) {
    expect((await runFanpost([command], { ...stores.env, ...ports })).stderr).toContain('has not finished')
  }
  expect(await runFanpost(['restore', second], stores.env)).toMatchObject({ code: 0, stderr: '' })
  expect((await runFanpost(['restore', second], stores.env)).stderr).toContain('has been used by Fanpost')

  const moved = await install(clickhouse(), { stores })
  expect((await moved.api('GET', `/events/${sent}`)).text).toBe(story)
  expect((await moved.send({ click_id: 'sent' })).body.original).toBe(sent)
  await moved.api('POST', '/watchers/tracker/resume')
  expect((await moved.finishedStory(waiting, 40_000)).payload.text).toBe('a\u2028b\0')
  expect(recipient.received.map(({ url }) => url)).toEqual(['/tracker?click=sent', '/tracker?click=waiting'])
  await moved.archived()
  expect((await moved.api('GET', '/audit')).body).toMatchObject({ ok: true, events_accepted: 2 })
})
