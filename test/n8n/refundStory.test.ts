import { secondTry } from '../../demo/stories/secondTry';
import { refund, refundInOneNode } from '../../demo/stories/refund';
import { testStory } from './playStory';

testStory(refund);
testStory(refundInOneNode);
testStory(secondTry);
