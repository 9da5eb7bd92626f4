import { Failure, isFailure } from '../../core/failure.ts';
import type { Child, Container, ContainerOf, ContainerType, Directory } from '../../model/directory.ts';
import { matchName, type MatchedBy } from '../../model/names.ts';

export const KIND: Record<ContainerType, string> = {
  notebook: 'notebook',
  sectionGroup: 'section group',
  section: 'section',
};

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
  const candidates = directory
    .childrenOf(parent)
    .flatMap((child) => (isOneOf(child, childTypes) ? [child] : []));
  if (childTypes.length > 0) return pick(directory, name, candidates, kindsOf(childTypes), parent).match;
  throw new Failure(
    'bad_input',
    'That path leads into a notebook, but a notebook is needed.',
    'Give only its name.',
  );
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

/** The loosest rung that any of the names needed. */
export const loosest = (matches: Match<unknown>[]): MatchedBy =>
  LOOSENESS.findLast((rung) => matches.some(({ matchedBy }) => matchedBy === rung)) ?? 'exact';
