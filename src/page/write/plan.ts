import { isTag, Text, type ChildNode } from 'domhandler';
import { textContent } from 'domutils';
import type { Resource } from '../model.ts';
import type { PatchCommand } from '../patch.ts';
import { element, toXhtml } from './elements.ts';

/** One PATCH, and what should come of it. It is plain data, so that it can cross to another thread. */
export interface WritePlan {
  /** Empty if the page is already as wanted: send nothing then. */
  commands: PatchCommand[];
  /** The whole page as it should be afterwards. What stays keeps its ids. */
  planned: string;
  /** Pictures and files of other pages whose bytes go with the request, each as the part that `copyPartName` names. */
  copies: Resource[];
  /** What is replaced whole, and with it whatever is typed there between our read and our write. */
  replacedWhole: ('list' | 'table')[];
  /** What was written differently from how it was asked for. */
  notes: string[];
}

/** Graph makes a paragraph of each line of a `pre`. */
function asStored(node: ChildNode): ChildNode[] {
  if (!isTag(node)) return [node];
  if (node.name !== 'pre') return [element(node.name, node.attribs, node.children.flatMap(asStored))];
  const { 'data-id': _first, ...others } = node.attribs;
  return textContent(node)
    .split('\n')
    .map((line, index) => element('p', index === 0 ? node.attribs : others, [new Text(line)]));
}

export const pageDocument = (title: string, body: ChildNode[]): string =>
  toXhtml([
    element('html', {}, [
      element('head', {}, [element('title', {}, [new Text(title)])]),
      element('body', {}, body.flatMap(asStored)),
    ]),
  ]);
