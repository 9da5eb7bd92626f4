import type { Random } from '../random.ts';
import { topic } from './prose.ts';

const LARGEST_SECTION = 320;

/** Splits `total` into whole shares of at least 1, in proportion to `weights`. */
function apportion(total: number, weights: number[]): number[] {
  const spare = total - weights.length;
  const sum = weights.reduce((a, b) => a + b, 0);
  let running = 0;
  return weights.map((weight) => {
    const before = Math.round((running / sum) * spare);
    running += weight;
    return 1 + Math.round((running / sum) * spare) - before;
  });
}

/** Most sections hold a handful of pages, and about one in a hundred holds more than a hundred. */
export function sectionSizes(random: Random, sections: number, pages: number): number[] {
  const weights = Array.from({ length: sections }, (_, rank) =>
    Math.min(LARGEST_SECTION, (sections / (rank + 1)) ** 0.95),
  );
  return random.shuffled(apportion(pages, weights));
}

/** Every third notebook has section groups. In every eighteenth one of them holds a group, which in the first holds another. */
export function sectionPaths(random: Random, notebooks: number, sections: number): string[] {
  const taken = new Set<string>();
  const nameIn = (parent: string): string => {
    const path = parent + topic(random);
    if (taken.has(path)) return nameIn(parent);
    taken.add(path);
    return path;
  };
  const weights = Array.from({ length: notebooks }, (_, rank) => (rank + 1) ** -0.5);
  return apportion(sections, weights).flatMap((count, rank) => {
    const notebook = nameIn('');
    const parents = [notebook];
    const addGroup = (parent = notebook) => parents.push(nameIn(`${parent}/`));
    if (rank % 3 === 0) addGroup();
    if (rank % 18 === 0) addGroup(parents.at(-1));
    if (rank === 0) addGroup(parents.at(-1));
    if (rank % 3 === 0) addGroup();
    return Array.from({ length: count }, (_, index) => nameIn(`${parents[index % parents.length]}/`));
  });
}
