import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const RELEASES_FOLDER = join(import.meta.dirname, 'releases')

/** What each release recorded of itself. None of it is ever edited. */
export const RELEASES = readdirSync(RELEASES_FOLDER).map((version) => ({
  version,
  read: (name: string) => readFileSync(join(RELEASES_FOLDER, version, name), 'utf8'),
}))
