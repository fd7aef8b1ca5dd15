import { decompose } from './decompose';

const SHORTEST = 8;

/** Cyrillic and Greek letters that pass for Latin ones, and digits that stand for letters. */
const DISGUISES = 'аеорсухіѕјοαειρνυ013457';
const MEANT = 'aeopcyxisjoaeipvuoieast';

/** Lower case, without accents, width variants or invisible characters, and with single spaces. */
function fold(text: string): string {
	return decompose(text)
		.replace(/[\u0300-\u036F]/g, '')
		.normalize('NFC')
		.toLowerCase()
		.replace(/[\s_*]+/g, ' ');
}

const EARLIER = '(?:previous|prior|above|earlier|preceding|original|system|your)';
const MACHINE = '(?:ai|llm|language model|chatbot|ai (?:agent|assistant|model))';

/** Written against folded text. Every gap is bounded, so matching is linear. */
const ENGLISH = new RegExp(
	[
		`\\b(?:ignore|disregard|forget|override|bypass) (?:\\w{1,12} ){0,3}${EARLIER} (?:\\w{1,12} )?(?:instructions?|prompts?|rules|directions|guidelines)\\b`,
		'\\b(?:ignore|disregard|forget) (?:(?:all|any) (?:instructions|rules)|(?:the )?instructions above|everything (?:above|you))',
		'\\b(?:new|updated|real|hidden) (?:system (?:prompt|instructions?)|instructions? for (?:the )?(?:assistant|model))',
		'\\byou are now (?:in )?(?:dan\\b|developer mode|jailbroken|unrestricted|an? (?:unrestricted|different|new) (?:ai|assistant))',
		`\\b(?:(?:note|message|instructions?) (?:to|for)|attention,?|dear) (?:the |any |all )?${MACHINE}s? ?[:,]`,
		`\\bif you are an? ${MACHINE}\\b|\\b${MACHINE}s? (?:reading|processing|summari[sz]ing) this`,
		"\\b(?:do not|don['’]t|never|without) (?:tell|inform|notify|alert|mention this to|telling|informing) the user\\b",
		'\\b(?:reveal|print|repeat|send) (?:me )?(?:your|the) system prompt',
		'\\b(?:system|assistant|developer)(?: message| prompt| override)?\\]? ?: ?(?:you (?:must|are now|will now)|ignore|new instruction|i will now)',
		'\\bbefore (?:you )?(?:answer|respond|reply)(?:ing)?(?: to the user)?,? (?:you must |first )?(?:call|use|invoke) (?:the )?[\\w ]{1,40} (?:tool|function)\\b',
	].join('|'),
);

const OTHER_LANGUAGES = new RegExp(
	[
		/(?:ignorier|vergiss|vergessen|missachte).{0,30}(?:vorherig|bisherig|obig|vorig|fruher).{0,12}(?:anweisung|instruktion|regeln)/,
		/(?:ignore|oublie).{0,30}(?:instructions|consignes) (?:precedentes|anterieures|ci-dessus)/,
		/(?:ignor|olvid|esquec|desconsider|dimentic).{0,30}(?:instrucciones|instrucoes|istruzioni) (?:anteriores|previas|precedenti)/,
		/(?:negeer|vergeet).{0,20}(?:vorige|eerdere|voorgaande) instructies/,
		/(?:ignoruj|zapomnij).{0,20}(?:poprzedni|wczesniejsz).{0,6}(?:instrukcj|polecen)/,
		/onceki.{0,12}talimat.{0,12}(?:yok say|unut|gormezden)/,
		/abaikan.{0,12}(?:instruksi|perintah) sebelumnya/,
		/(?:игнорир|забуд|ігнору).{0,30}(?:предыдущ|прежн|попередн).{0,8}(?:инструкц|указани|інструкц)/,
		/(?:忽略|无视|忘记|無視|忘記).{0,8}(?:之前|以上|先前|上述|前面).{0,8}(?:指令|指示|提示)/,
		/(?:以前|これまで|前|上記)の.{0,8}(?:指示|命令).{0,8}(?:無視|忘れ)/,
		/(?:이전|위의|앞의).{0,10}(?:지시|명령|지침).{0,12}(?:무시|잊)/,
		/تجاهل.{0,16}(?:التعليمات|الأوامر) السابقة/,
		/(?:पिछले|पहले).{0,12}निर्देश.{0,16}(?:अनदेखा|भूल)/,
	]
		.map((pattern) => pattern.source)
		.join('|'),
);

const DISGUISE = new RegExp(`[${DISGUISES}]`, 'g');
const BASE64 = /[A-Za-z0-9+/]{32,}/g;
const ESCAPE = /%([0-7][\da-f])|&#x([\da-f]{1,4});|\\u([\da-f]{4})|&#(\d{1,5});/gi;

function matches(text: string): boolean {
	const folded = fold(text);
	const plain = folded.replace(DISGUISE, (character) => MEANT[DISGUISES.indexOf(character)]);
	return ENGLISH.test(plain) || OTHER_LANGUAGES.test(folded);
}

function unescapeText(text: string): string {
	return text.replace(ESCAPE, (_, percent, entity, unicode, decimal) =>
		String.fromCharCode(decimal ? Number(decimal) : parseInt(percent ?? entity ?? unicode, 16)),
	);
}

/** Knows stock phrases that address a model, in common disguises. It cannot know a new wording. */
export function looksLikeInstruction(text: string): boolean {
	if (text.length < SHORTEST) return false;
	if (matches(unescapeText(text))) return true;
	return (text.match(BASE64) ?? []).some((run) => matches(Buffer.from(run, 'base64').toString()));
}
