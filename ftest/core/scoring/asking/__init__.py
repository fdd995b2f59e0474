"""The marks on follow-ups: were they asked, in time, and fit to be asked?"""
