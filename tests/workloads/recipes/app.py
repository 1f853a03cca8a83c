"""The program of the manual's recipes for Python: main calls render, which calls checksum."""
import time


def checksum(count):
    total = 0
    for i in range(count):
        total = (total * 31 + i) % 65521
    return total


def render():
    return checksum(100000) + 1


def main():
    while time.process_time() < 0.5:
        render()


main()
