import { createApp, type App } from '../app.ts';
import { readConfig } from '../config.ts';
import { systemClock } from '../core/clock.ts';
import { createLog, type Log } from '../core/log.ts';

/** A command tells its user about expected failures in words. Only a bug's line is needed, for the report. */
const bugsOnly = createLog({
  write(line) {
    if (JSON.parse(line).event === 'bug') process.stderr.write(line);
  },
});

/** The app that the environment describes. `await using app = await openApp()` closes it too. */
export function openApp(log: Log = bugsOnly): Promise<App> {
  return createApp(readConfig(process.env, 'tools'), { clock: systemClock, log });
}
