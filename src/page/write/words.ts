import { isTag, isText, type ChildNode } from 'domhandler';
import type { MarkdownIt } from 'markdown-it';
import { isNamed, parseHtml } from '../html.ts';
import { textStyleInside, PLAIN, type TextStyle } from '../text-style.ts';

/** A word, a run of spaces or a single sign. A break, picture or file counts as one space. */
export interface Word {
  text: string;
  style: TextStyle;
  leaf: ChildNode;
}

export function wordsIn(nodes: ChildNode[], style = PLAIN): Word[] {
  return nodes.flatMap((leaf) => {
    if (isText(leaf))
      return (leaf.data.match(/[\p{L}\p{N}\p{M}]+|\s+|./gsu) ?? []).map((text) => ({ text, style, leaf }));
    if (isNamed(leaf, /^(?:br|img|object|iframe)$/)) return { text: ' ', style, leaf };
    return isTag(leaf) ? wordsIn(leaf.children, textStyleInside(leaf, style)) : [];
  });
}

export const textOf = (words: Word[]): string => words.map(({ text }) => text).join('');

/** The words of `find` if it was copied from the page's Markdown, with its markup, escapes, check box and tags. */
export function copiedWords(find: string, markdown: MarkdownIt): Word[] {
  const source = find.trim().replace(/^\[[ xX]\] /, '');
  const words = wordsIn(parseHtml(markdown.render(source)).children);
  const isShown = ({ text }: Word) => text.trim() !== '';
  return words.slice(words.findIndex(isShown), words.findLastIndex(isShown) + 1);
}

/** What `find` may mean, the most literal first. */
export const spellingsOf = (find: string, markdown: MarkdownIt): string[] => [
  find,
  find.trim(),
  textOf(copiedWords(find, markdown)),
];
