import { hash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { createProgram } from '../../src/cli/program.ts'
import { FUNCTIONS } from '../../src/rules/functions/table.ts'
import { VARIABLES } from '../../src/runtime/config.ts'
import { packagePath } from '../../src/runtime/package.ts'
import { idOf } from '../../src/settings/document.ts'
import { builtInPresets } from '../../src/settings/presets/built-in.ts'

/** The public surface of a running Fanpost, as the files that a release records. */
export async function readSurface(adminUrl: string | undefined): Promise<Record<string, string>> {
  const served = async (path: string) => (await fetch(`${adminUrl}/${path}`)).text()
  const pretty = async (path: string) => `${JSON.stringify(JSON.parse(await served(path)), null, 1)}\n`
  const lines = (items: Iterable<string>) => `${[...items].sort().join('\n')}\n`
  const help = createProgram().commands.map((command) => command.configureHelp({ helpWidth: 1000 }).helpInformation())
  const migrations = readdirSync(packagePath('sql'), { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.sql'),
  )
  return {
    'openapi.json': await pretty('openapi.json'),
    'settings.schema.json': await pretty('settings.schema.json'),
    'help.txt': help.join('\n'),
    'variables.txt': lines(VARIABLES),
    'metrics.txt': lines((await served('metrics')).match(/(?<=^# TYPE ).*/gm) ?? []),
    'functions.txt': lines(FUNCTIONS.keys()),
    'presets.txt': lines(builtInPresets().map(({ item }) => idOf(item))),
    'migrations.txt': lines(
      migrations.map((name) => `${name} ${hash('sha256', readFileSync(packagePath(`sql/${name}`)))}`),
    ),
  }
}

/** What a program written against `before` could rely on, and `after` lacks. Wording and order do not count. */
export function findRemovals(file: string, before: string, after: string): string[] {
  const kept = new Set(promisesIn(file, after))
  return [...new Set(promisesIn(file, before))].filter((promise) => !kept.has(promise))
}

function promisesIn(file: string, text: string): string[] {
  if (file.endsWith('.json')) return [...walk(JSON.parse(text), '')]
  if (file !== 'help.txt') return text.trim().split('\n')
  return text.split(/^Usage: fanpost /m).flatMap((help) => {
    const [command = ''] = help.split(/\s/)
    return [command, ...[...help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => `${command} ${flag}`)]
  })
}

const UNPROMISED = [
  'info',
  'description',
  'summary',
  'title',
  'examples',
  'tags',
  'required',
  'pattern',
  'minimum',
  'maximum',
  'maxLength',
  'maxItems',
]
const ALTERNATIVES = ['anyOf', 'oneOf', 'allOf']

/** Each route, parameter, key, type, default and allowed value, by its path. */
function* walk(node: unknown, path: string, holdsNames = false): Generator<string> {
  if (Array.isArray(node)) {
    for (const element of node) yield* walk(element, element?.in ? `${path}/${element.in}:${element.name}` : path)
  } else if (typeof node !== 'object' || node === null) {
    yield `${path} = ${node}`
  } else {
    yield path
    for (const [key, value] of Object.entries(node)) {
      if (holdsNames) yield* walk(value, `${path}.${key}`)
      else if (key === 'properties' || ALTERNATIVES.includes(key)) yield* walk(value, path, key === 'properties')
      else if (!UNPROMISED.includes(key)) yield* walk(value, `${path}/${key === 'const' ? 'enum' : key}`)
    }
  }
}
