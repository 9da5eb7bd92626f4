import { Failure, isFailure } from '../../core/failure.ts';
import type { Child, Container, ContainerOf, ContainerType, Directory } from '../../model/directory.ts';
import { isNamed, matchName, type MatchedBy } from '../../model/names.ts';

export const KIND: Record<ContainerType, string> = {
  notebook: 'notebook',
  sectionGroup: 'section group',
  section: 'section',
};

const MOST_HINTS = 5;

export const kindsOf = (types: readonly ContainerType[]): string =>
  types.map((type) => KIND[type]).join(' or ');

export function isOneOf<Type extends ContainerType>(
  container: Container,
  types: readonly Type[],
): container is ContainerOf<Type> {
  return types.some((type) => type === container.type);
}

export interface Match<T> {
  match: T;
  matchedBy: MatchedBy;
}

/** The one of `candidates` that `name` means. Several are told apart by path and id. */
export function pick<T extends Container>(
  directory: Directory,
  name: string,
  candidates: T[],
  kind: string,
  parent?: Container,
): Match<T> {
  return matchName(name, candidates, {
    kind,
    within: parent && `"${directory.pathOf(parent)}"`,
    nameOf: (candidate) => candidate.displayName,
    labelOf: (candidate) => `"${directory.pathOf(candidate)}" (${candidate.id})`,
  });
}

export function childNamed<Type extends ContainerType>(
  directory: Directory,
  parent: Container,
  name: string,
  types: readonly Type[],
): ContainerOf<Type> {
  const childTypes = types.filter((type) => type !== 'notebook');
  if (childTypes.length === 0) {
    throw new Failure(
      'bad_input',
      'That path names a part of a notebook, but a whole notebook is needed.',
      "Give only the notebook's name.",
    );
  }
  const children = directory.childrenOf(parent);
  const candidates = children.flatMap((child) => (isOneOf(child, childTypes) ? [child] : []));
  try {
    return pick(directory, name, candidates, kindsOf(childTypes), parent).match;
  } catch (error) {
    const section = children.find((child) => child.type === 'section' && isNamed(child.displayName, name));
    if (!section || !isFailure(error, 'not_found')) throw error;
    const next = `"${directory.pathOf(section)}" is a section: pass it as sectionId, where the tool has that.`;
    throw new Failure('not_found', error.what, next);
  }
}

/**
 * Runs `follow`. If the path leads nowhere but would with the groups that it skips, the failure gives the whole path.
 * It is not followed unasked, because a write must not guess.
 */
export function withPathHint<T>(
  directory: Directory,
  notebook: Container,
  names: string[],
  follow: () => T,
): T {
  try {
    return follow();
  } catch (error) {
    const paths = isFailure(error, 'not_found') ? pathsWithSkippedGroups(directory, notebook, names) : [];
    if (!isFailure(error) || paths.length === 0) throw error;
    const quoted = paths.slice(0, MOST_HINTS).map((path) => `"${path}"`);
    throw new Failure(
      'not_found',
      error.what,
      `A path names every section group on the way: use ${quoted.join(' or ')}.`,
    );
  }
}

/** The containers whose own path holds the first of `names` in order and more, each followed by the other names. */
function pathsWithSkippedGroups(directory: Directory, notebook: Container, names: string[]): string[] {
  const fits = (container: Container, name: string | undefined): boolean =>
    name !== undefined && isNamed(container.displayName, name);
  return directory.descendantsOf(notebook).flatMap((container) => {
    const lineage = directory.lineageOf(container).filter(({ type }) => type !== 'notebook');
    const used =
      lineage.reduce(
        (count, ancestor) => count + Number(ancestor !== container && fits(ancestor, names[count])),
        0,
      ) + 1;
    const rest = names.slice(used);
    const isEnd = container.type === 'section' || rest.length === 0;
    return isEnd && used < lineage.length && fits(container, names[used - 1])
      ? [[directory.pathOf(container), ...rest].join('/')]
      : [];
  });
}

/** Follows the names after a notebook's down to a section. What is left over is a title, which may itself hold `/`. */
export function sectionOnPath(
  directory: Directory,
  parent: Container,
  names: string[],
): { section: ContainerOf<'section'>; title: string } {
  const [name = '', ...rest] = names;
  const children = directory.childrenOf(parent);
  const sections = children.filter((child) => child.type === 'section');
  const asSection = (section: ContainerOf<'section'>) => ({ section, title: rest.join('/') });
  if (rest.length < 2) return asSection(pick(directory, name, sections, KIND.section, parent).match);

  // Where a group and a section share a name, the group is tried first.
  const groups = children.filter((child) => child.type === 'sectionGroup');
  const namesakeOf = (child: Child, others: Child[]) =>
    others.find((other) => other.displayName === child.displayName);
  const candidates = [...groups, ...sections.filter((section) => !namesakeOf(section, groups))];
  const { match } = pick(directory, name, candidates, 'section or group', parent);
  if (match.type === 'section') return asSection(match);
  try {
    return sectionOnPath(directory, match, rest);
  } catch (error) {
    const namesake = namesakeOf(match, sections);
    if (namesake?.type === 'section' && isFailure(error, 'not_found')) return asSection(namesake);
    throw error;
  }
}

const LOOSENESS: MatchedBy[] = ['exact', 'without-prefix', 'substring'];

/** The loosest rule that any of the names needed. */
export const loosest = (matches: Match<unknown>[]): MatchedBy =>
  LOOSENESS.findLast((rule) => matches.some(({ matchedBy }) => matchedBy === rule)) ?? 'exact';
