import type { Tool } from '../../mcp/tool.ts';
import type { MainServices } from '../../onenote/open.ts';
import { getPages } from './get-pages.ts';
import { listRecentPages, listTodos, searchPages } from './query.ts';
import {
  findPageByName,
  listNotebooks,
  listPages,
  listPagesByName,
  listRecentNotebooks,
  listSections,
} from './catalog.ts';
import { listChanges, undoChange } from './history.ts';
import {
  createContainer,
  createPage,
  createPageByName,
  deletePage,
  movePage,
  movePages,
} from './organise.ts';
import { getAttachment, getPageContent, saveTranscript, viewPage } from './read.ts';
import { configureMirror, getStatus } from './status.ts';
import { appendToPage, appendToPageByName, editPage, setTodo, updatePageTitle } from './write.ts';

export { readerTools } from './reader.ts';

export const mainTools: Tool<MainServices>[] = [
  listNotebooks,
  listRecentNotebooks,
  listSections,
  listPages,
  listPagesByName,
  findPageByName,
  searchPages,
  listRecentPages,
  listTodos,
  listChanges,
  getPageContent,
  viewPage,
  getPages,
  getAttachment,
  appendToPage,
  appendToPageByName,
  createPage,
  createPageByName,
  updatePageTitle,
  editPage,
  setTodo,
  createContainer,
  movePage,
  movePages,
  deletePage,
  undoChange,
  saveTranscript,
  configureMirror,
  getStatus,
];
