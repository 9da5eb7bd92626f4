import { systemClock } from '../../src/core/clock.ts';
import { Account } from '../../src/simulator/onenote/account.ts';
import { sectionFile } from '../../src/simulator/section-file/section-file.ts';

/** A package of these page literals, from the simulator's writer. */
export function simulatedSection(pages, options?) {
  const account = new Account(
    { 'Work/Notes': pages },
    { origin: 'https://graph.example', kind: 'work', clock: systemClock, sites: [] },
  );
  const [section] = account.sections();
  return sectionFile(section, options);
}
