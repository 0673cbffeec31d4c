// Every word that the page itself says, in Chinese and in English.

import { current } from "./state.js";

const number = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

const STRINGS = {
  otherLanguage: ["English", "中文"],
  sentences: ["搜句子", "Sentences"],
  word: ["查词语", "Word"],
  askSearch: ["输入一句话或几个词", "Type a sentence or a few words"],
  askWord: ["输入一个词", "Type a word"],
  loading: ["正在查找…", "Searching…"],

  headline: ["同一个词，不同的意思。", "One word, several meanings."],
  pitch: [
    "duoyi 先从上下文判断每个多义词的义项，再找出意思相近的句子。",
    "duoyi reads each ambiguous Chinese word from its context, then finds the sentences that mean the same.",
  ],
  trySearch: ["试着搜", "Try a search"],
  tryWord: ["看一个词", "Look at a word"],
  holds: [
    (sentences, documents) => `索引里有 ${number(documents)} 篇文档，共 ${number(sentences)} 句`,
    (sentences, documents) =>
      `The index holds ${counted(sentences, "sentence")} in ${counted(documents, "document")}`,
  ],

  filters: ["筛选", "Filters"],
  condition: ["元数据", "Metadata"],
  add: ["添加", "Add"],
  leastScore: ["最低分", "Least score"],
  perDocument: ["每篇文档一条", "One hit a document"],
  fold: ["合并相同的句子", "Fold copies"],
  remove: [(name) => `取消筛选：${name}`, (name) => `Remove the filter ${name}`],
  only: [(name) => `只看 ${name}`, (name) => `Only ${name}`],

  anySense: ["任一义项", "any sense"],
  sure: [(share) => `把握 ${share}`, (share) => `${share} sure`],
  briefCount: [(n) => `${number(n)} 句`, (n) => `(${number(n)})`],
  pin: [(gloss) => `只搜“${gloss}”这个义项`, (gloss) => `Search only the sense ${gloss}`],
  pinned: ["已指定", "pinned"],
  unpin: ["按上下文判断", "Read from context"],
  aboutWord: [(word) => `查看“${word}”的各个义项`, (word) => `See the senses of ${word}`],
  sentenceCount: [(n) => `${number(n)} 句`, (n) => counted(n, "sentence")],
  without: [(word) => `不含“${word}”的句子`, (word) => `Without ${word}`],
  shown: [(a, b) => `第 ${a}–${b} 条`, (a, b) => `${a} to ${b}`],
  previous: ["上一页", "Previous"],
  next: ["下一页", "Next"],
  pages: ["翻页", "Pages"],

  score: ["得分", "Score"],
  shared: ["相同的词", "shared word"],
  paired: ["相近的词", "paired word"],
  "other sense": ["同词异义", "other sense"],
  details: ["详情", "Details"],
  onLine: [(n) => `第 ${n} 行`, (n) => `line ${n}`],
  onPage: [(n) => `第 ${n} 页`, (n) => `page ${n}`],
  onRow: [(n) => `第 ${n} 条`, (n) => `row ${n}`],
  repeats: [(n) => `出现 ${number(n)} 次`, (n) => `${number(n)} times`],
  inContext: ["上下文", "In context"],
  alignment: ["词语对齐", "Word alignment"],
  query: ["查询", "Query"],
  sentence: ["句子", "Sentence"],
  words: ["词语", "words"],
  moreLikeThis: ["搜索相似的句子", "Search for this sentence"],

  senseCount: [(n) => `${n} 个义项`, (n) => counted(n, "sense")],
  oneSense: ["不区分义项", "One sense"],
  here: ["本索引", "This index"],
  inTraining: ["训练语料", "Training text"],
  neighbours: ["近邻词", "Neighbours"],
  unknownWord: ["模型不认识这个词。", "The model does not know this word."],
  scatter: ["语境分布", "Contexts"],
  scatterNote: [
    (n) => `每个点是一次出现，语境相近的点靠得近。每个义项最多画前 ${n} 次。`,
    (n) =>
      `A point is one occurrence, near those with a like context. Each sense shows its first ${n}.`,
  ],
  scatterHint: [
    "指向一个点，或用方向键，查看它的句子。",
    "Point at one, or use the arrow keys, to read its sentence.",
  ],
  concordance: ["全部用例", "Concordance"],
  allSenses: ["全部", "All"],

  noHits: ["没有找到句子", "No sentences found"],
  noHitsHelp: ["换个说法试试。", "Try other words."],
  filteredHelp: ["试试减少筛选条件。", "Try fewer filters."],
  firstPage: ["回到第一页", "Back to the first page"],
  noIndex: ["还没有索引", "There is no index yet"],
  noIndexHelp: [
    "在服务器上运行下面的命令即可，无需重启。",
    "Run this on the server. It needs no restart.",
  ],
  refused: ["无法搜索这条查询", "That cannot be searched"],
  unreachable: ["连不上服务器", "The server does not answer"],
  unreachableHelp: [
    "请检查 duoyi serve 是否还在运行。",
    "Check that duoyi serve is still running.",
  ],
  failed: ["暂时无法搜索", "Searching failed"],
  retry: ["重试", "Try again"],
  needsToken: ["需要访问令牌", "This server asks for a token"],
  tokenHelp: [
    "请输入服务器的 DUOYI_TOKEN。它只保存在这个标签页里。",
    "Enter the server's DUOYI_TOKEN. It is kept in this tab only.",
  ],
  wrongToken: ["令牌不对，请重新输入。", "That token is wrong. Enter it again."],
  token: ["令牌", "Token"],
  enter: ["进入", "Continue"],
};

// The parts of a score that the API names in English.
const PARTS = {
  "sentence vector": "句向量",
  "missing word": "缺词",
  "extra word": "多词",
  "different length": "长度不同",
  "no number in the answer": "答案中没有数字",
  negation: "否定不一致",
  "different numbers": "数字不同",
  "other sense": "义项不同",
  "other usage": "用法不同",
};

export const isChinese = () => (current().lang || navigator.language).startsWith("zh");

export function t(name, ...values) {
  const text = STRINGS[name][isChinese() ? 0 : 1];
  return typeof text === "function" ? text(...values) : text;
}

export const partName = (name) => (isChinese() && PARTS[name]) || name;
export const percent = (share) => `${Math.round(share * 100)}%`;
