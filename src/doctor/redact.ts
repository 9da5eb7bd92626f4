import type { Config } from '../config.ts';
import type { Failure } from '../core/failure.ts';
import { EntraRefusal } from '../microsoft/refusal.ts';

/** A failure's cause, without the two things in it that can name a person: Entra's own words and the data folder. */
export function redact({ what, cause }: Failure, config: Config | undefined): string {
  if (cause instanceof EntraRefusal) {
    return what.replace(`"${cause.message}"`, `${cause.aadsts ? `AADSTS${cause.aadsts}` : cause.error}.`);
  }
  return config ? what.replaceAll(config.dataDir, 'the data folder') : what;
}
