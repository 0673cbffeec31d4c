"""A small generated corpus, in which 苹果 stands among fruit and among electronics."""

import random

FRUIT = ["水果", "香蕉", "果园", "新鲜", "种植", "采摘", "维生素", "橙子", "好吃", "果肉"]
COMPANY = ["手机", "乔布斯", "三星", "谷歌", "发布会", "电脑", "股价", "专利", "芯片", "耳机"]
SKY = ["银河", "恒星", "望远镜", "宇宙", "行星", "观测", "夜空", "天文", "光年", "星系"]
KITCHEN = ["厨房", "酱油", "炒菜", "锅铲", "食盐", "米饭", "筷子", "蒸笼", "面条", "菜刀"]


def sentences(topic, word, count, seed=0):
    """Commas keep jieba from joining the words."""
    chooser = random.Random(seed)
    return [
        "，".join([*chooser.sample(topic, 3), word, *chooser.sample(topic, 2)]) + "。"
        for _ in range(count)
    ]


def corpus():
    return [
        *sentences(FRUIT, "苹果", 200),
        *sentences(COMPANY, "苹果", 100),
        *sentences(SKY, "星云", 100),
        *sentences(KITCHEN, "大米", 100),
    ]


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path
