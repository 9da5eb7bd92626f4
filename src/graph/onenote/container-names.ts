import { Failure } from '../../core/failure.ts';

const NOTEBOOK_BANS = `?*\\/:<>|'"`;
const CHILD_RULE = { longest: 50, banned: `${NOTEBOOK_BANS}&#%~` };

const RULES = {
  notebook: { label: 'notebook', longest: 128, banned: NOTEBOOK_BANS },
  sectionGroup: { label: 'section group', ...CHILD_RULE },
  section: { label: 'section', ...CHILD_RULE },
};

/** Refuses what OneNote would, without spending a request. Returns the name without outer spaces. */
export function checkContainerName(type: keyof typeof RULES, given: string): string {
  const { label, longest, banned } = RULES[type];
  const name = given.trim();
  const bannedList = banned.split('');
  const found = bannedList.filter((character) => name.includes(character));
  const refuse = (problem: string, next: string) =>
    new Failure('bad_input', `A ${label} name ${problem}.`, next);
  if (!name) throw refuse('cannot be empty', 'Give a name.');
  if (/\p{Cc}/u.test(name)) throw refuse('cannot hold line breaks or tabs', 'Put it on one line.');
  if (found.length > 0) {
    throw refuse(`cannot hold ${found.join(' or ')}`, `Choose a name without any of ${bannedList.join(' ')}`);
  }
  if (name.length > longest) {
    throw refuse(`has at most ${longest} characters, and this one has ${name.length}`, 'Shorten it.');
  }
  return name;
}
