import { Command, CommanderError } from 'commander'
import { describeError } from '../runtime/log.ts'
import { VERSION } from '../runtime/package.ts'
import { UsageError } from '../runtime/usage-error.ts'
import { ApiError } from './api-client.ts'
import { addApplyCommand } from './apply.ts'
import { addAuditCommand } from './audit.ts'
import { addBacktestCommand } from './backtest.ts'
import { addCheckCommand } from './check.ts'
import { addCleanupCommand } from './cleanup.ts'
import { addDemoCommand } from './demo/demo.ts'
import { addExportCommand } from './export.ts'
import { addMigrateCommand } from './migrate.ts'
import { addOutboxSqlCommand } from './outbox-sql.ts'
import { harmless } from './output.ts'
import { addPauseCommands } from './pause.ts'
import { addReplayCommands } from './replay.ts'
import { addResealCommand } from './reseal.ts'
import { addSchemaCommand } from './schema.ts'
import { addServeCommands } from './serve.ts'
import { addStatusCommand } from './status.ts'
import { addSuppressionsCommand } from './suppressions.ts'
import { addTraceCommand } from './trace.ts'

const program = new Command('fanpost')
  .description('Takes events in, sends postbacks out, and keeps the story.')
  .version(VERSION)
  .exitOverride()

addServeCommands(program)
addDemoCommand(program)
addMigrateCommand(program)
addCheckCommand(program)
addSchemaCommand(program)
addOutboxSqlCommand(program)
addApplyCommand(program)
addExportCommand(program)
addStatusCommand(program)
addTraceCommand(program)
addReplayCommands(program)
addPauseCommands(program)
addSuppressionsCommand(program)
addBacktestCommand(program)
addCleanupCommand(program)
addAuditCommand(program)
addResealCommand(program)

// `fanpost export | head` closes the pipe early, which is no failure.
process.stdout.on('error', () => {})

try {
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2
  } else {
    process.stderr.write(`${harmless(describeError(error))}\n`)
    process.exitCode = error instanceof UsageError || (error instanceof ApiError && error.isWrongUsage) ? 2 : 1
  }
}
