import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { TOKEN } from './installation.ts'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']

function launchBrowser(): Promise<Browser> {
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)))
  const executablePath = process.env.FANPOST_TEST_BROWSER ?? onPath.find((path) => existsSync(path))
  if (!executablePath) throw new Error('Install chromium, or name a Chromium or Chrome in FANPOST_TEST_BROWSER.')
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}

/** One Chromium for a test file. It gives signed-in pages, on which a script error or a CSP violation fails the test. */
export function useConsole() {
  let browser: Browser
  beforeAll(async () => {
    browser = await launchBrowser()
  })
  afterAll(() => browser.close())

  return async (
    adminUrl: string | undefined,
    path: string,
    options: BrowserContextOptions & { token?: string | null } = {},
  ) => {
    const { token = TOKEN, ...rest } = options
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, baseURL: adminUrl, ...rest })
    context.setDefaultTimeout(15_000)
    const page = await context.newPage()
    const errors: string[] = []
    page.on('pageerror', (error) => errors.push(String(error.stack)))
    page.on('console', (message) => message.text().includes('Content Security Policy') && errors.push(message.text()))
    onTestFinished(async () => {
      await context.close()
      expect(errors).toEqual([])
    })
    await page.goto(`/console${path}`)
    if (token !== null) {
      await page.getByLabel('Token').fill(token)
      await page.getByRole('button', { name: 'Sign in' }).click()
      await page.getByRole('navigation', { name: 'Pages' }).waitFor()
    }
    return page
  }
}
