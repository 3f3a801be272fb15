// Installs from the lock file when node_modules is missing or stale. It runs before any dependency exists.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')

if (!isInstalled()) {
  console.error('Installing dependencies from package-lock.json')
  // The build needs dev dependencies and TypeScript's compiler is an optional one, whatever NODE_ENV or .npmrc omit.
  const include = ['--include=dev', '--include=optional']
  // This installs the locked versions too. `npm ci` refuses a lock file that lacks chDB's builds for other platforms.
  // Without scripts, or `prepare` would build before the caller does. No dependency needs its own.
  const args = ['install', '--no-save', '--ignore-scripts', ...include, '--no-audit', '--no-fund', '--loglevel=error']
  // All output goes to stderr, since scripts read the tarball's name from `npm pack`.
  const { status, error } = spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] })
  if (error) throw error
  process.exitCode = status ?? 1
}

/** npm records what it installed, once it has finished. Optional packages for other platforms are rightly absent. */
function isInstalled() {
  const record = join(root, 'node_modules/.package-lock.json')
  if (!existsSync(record)) return false
  const installed = packagesIn(record)
  const locked = Object.entries(packagesIn(join(root, 'package-lock.json')))
  return locked.every(([path, { version, optional }]) => {
    if (path === '') return true
    return installed[path] ? installed[path].version === version : optional
  })
}

function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, 'utf8')).packages
}
