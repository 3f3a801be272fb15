import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chown, mkdtemp, rm } from 'node:fs/promises'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { type Account, postgresPrograms, serverAccount } from './postgres-programs.ts'

const STOP_SIGNALS = { smart: 'SIGTERM', fast: 'SIGINT', immediate: 'SIGQUIT' } as const

type Settings = Record<string, string | number>

export type Cluster = {
  /** The `postgres` database, as the superuser. It stays the same across restarts. */
  url: string
  /** `immediate` is a crash: the next start recovers from the write-ahead log. */
  stop(mode?: keyof typeof STOP_SIGNALS): Promise<void>
  start(): Promise<void>
  remove(): Promise<void>
}

/** A private PostgreSQL server on a free loopback port. It has the stock settings, `fsync` included, unless told otherwise. */
export async function startCluster({ settings = {} }: { settings?: Settings } = {}): Promise<Cluster> {
  const account = serverAccount()
  const programs = postgresPrograms(account)
  const folder = await createDataFolder(programs, account)
  const port = await freePort()
  const allSettings = { listen_addresses: '127.0.0.1', port, unix_socket_directories: '', ...settings }
  const args = Object.entries(allSettings).flatMap(([name, value]) => ['-c', `${name}=${value}`])
  let server: ChildProcess | undefined

  async function start(): Promise<void> {
    if (isRunning(server)) return
    server = spawn(join(programs, 'postgres'), ['-D', folder, ...args], {
      ...account,
      cwd: folder,
      env: { ...process.env, LC_ALL: 'C' },
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    await untilReady(server)
  }

  async function stop(mode: keyof typeof STOP_SIGNALS = 'fast'): Promise<void> {
    if (!server || !isRunning(server)) return
    server.kill(STOP_SIGNALS[mode])
    await once(server, 'exit')
  }

  async function remove(): Promise<void> {
    process.off('exit', abandon)
    await stop('immediate')
    await rm(folder, { recursive: true, force: true })
  }

  function abandon(): void {
    server?.kill(STOP_SIGNALS.immediate)
  }

  process.once('exit', abandon)
  try {
    await start()
  } catch (error) {
    await remove()
    throw error
  }
  return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, stop, start, remove }
}

async function createDataFolder(programs: string, account: Account): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'fanpost-postgres-'))
  await chown(folder, account.uid ?? -1, account.gid ?? -1)
  const args = ['-D', folder, '--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync']
  await promisify(execFile)(join(programs, 'initdb'), args, { ...account, cwd: folder })
  return folder
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  return port
}

function isRunning(server: ChildProcess | undefined): boolean {
  return server?.exitCode === null && server.signalCode === null
}

function untilReady(server: ChildProcess): Promise<void> {
  return new Promise((resolve, reject) => {
    if (!server.stderr) throw new Error('PostgreSQL was started without a log')
    const lines: string[] = []
    const log = createInterface({ input: server.stderr })
    log.on('line', (line) => {
      lines.push(line)
      if (!line.includes('ready to accept connections')) return
      // The log is still drained, or a full pipe would stall the server.
      log.removeAllListeners('line')
      resolve()
    })
    server.once('error', reject)
    server.once('close', () => reject(new Error(`PostgreSQL did not start:\n${lines.join('\n')}`)))
  })
}
